#include "agent/isolation/network_settings.hpp"

#include <algorithm>

#include "agent/isolation/credentials.hpp"
#include "base/files.hpp"
#include "base/optional_file.hpp"

namespace wheelmill::agent {
namespace {

constexpr std::string_view variables =
    "HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY "
    "SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS "
    "AWS_CA_BUNDLE CARGO_HTTP_CAINFO GOPROXY NPM_CONFIG_REGISTRY NPM_CONFIG_CAFILE "
    "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_NO_INDEX PIP_TRUSTED_HOST PIP_CERT PIP_PROXY "
    "PIP_TIMEOUT PIP_DEFAULT_TIMEOUT PIP_RETRIES "
    "UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_INDEX_STRATEGY UV_FIND_LINKS UV_NATIVE_TLS "
    "UV_SYSTEM_CERTS UV_INSECURE_HOST UV_HTTP_TIMEOUT UV_PYTHON_INSTALL_MIRROR "
    "CONDA_CHANNEL_ALIAS CONDA_SSL_VERIFY MAMBA_CHANNEL_ALIAS MAMBA_SSL_VERIFY";

constexpr std::string_view keys =
    "index-url extra-index-url find-links no-index trusted-host cert proxy timeout default-timeout retries "
    "index name url default explicit index-strategy native-tls system-certs allow-insecure-host "
    "python-install-mirror channel-alias default-channels custom-channels custom-multichannels "
    "mirrored-channels proxy-servers ssl-verify registry https-proxy noproxy cafile strict-ssl";

bool listed(std::string_view list, std::string_view word) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

// Returns the key that starts on this line of an INI, TOML or YAML file, or "" if there is none. In all three
// formats a key starts in the first column, and its value continues on indented lines.
std::string_view key_of_line(std::string_view line) {
  if (line.empty() || std::string_view(" \t-][").contains(line.front())) return {};
  return trim(line.substr(0, line.find_first_of("=:")));
}

// Keeps only the network-related keys of an INI, TOML or YAML file.
std::string network_keys(std::string_view text) {
  std::string kept;
  bool keeping = false;
  for (const auto line : split_lines(without_bom(text))) {
    if (trim(line).empty() || trim(line).starts_with('#') || trim(line).starts_with(';')) continue;
    if (const auto key = key_of_line(line); !key.empty()) keeping = listed(keys, replace_all(key, "_", "-"));
    if (keeping || line.starts_with('[')) kept.append(line).append("\n");
  }
  return kept;
}

// `setting` is the name of an environment variable, or a key in a file.
PathUse path_use_of(std::string_view setting) {
  const auto name = replace_all(to_lower(setting), "_", "-");
  if (name.contains("find-links")) return PathUse::find_links;
  const auto is_in_name = [&](std::string_view word) { return name.contains(word); };
  return std::ranges::any_of(split_words("cert ssl cafile cainfo ca-bundle"), is_in_name)
             ? PathUse::certificates
             : PathUse::index;
}

struct Reader {
  bool share_credentials;
  NetworkSettings settings;

  void add_paths(std::string_view text, PathUse use) {
    auto words = replace_all(text, "file://", " ");
    std::ranges::replace_if(words, [](char c) { return std::string_view("=\"',[]").contains(c); }, ' ');
    auto candidates = split_words(words);
    candidates.emplace_back(text);  // The whole value may be one path that contains spaces.
    for (const auto word : candidates) {
      if (!word.starts_with('/') || normal_path(word) == "/" || !file_info(std::string(word))) continue;
      auto& widest = settings.paths[normal_path(word)];
      widest = std::max(widest, use);
    }
  }

  void take_variable(const std::string& name, const std::string& value) {
    const auto& text = settings.environment[name] = settings.admit(name, value, share_credentials);
    add_paths(text, path_use_of(name));
  }

  Result<> take_file(const std::string& from, const std::string& to) {
    if (from.empty() || !TRY(optional_file_exists(from)) || is_directory(from)) return {};
    const auto kept = network_keys(TRY(read_file(from)));
    const auto& text = settings.home_files[to] = settings.admit(from, kept, share_credentials);
    auto use = PathUse::index;
    for (const auto line : split_lines(text)) {
      if (const auto key = key_of_line(line); !key.empty()) use = path_use_of(key);
      add_paths(line, use);
    }
    return {};
  }
};

}  // namespace

std::string NetworkSettings::admit(const std::string& origin, std::string text, bool with_credentials) {
  auto found = find_credentials(origin, text);
  if (with_credentials) {
    secrets.insert(secrets.end(), found.secrets.begin(), found.secrets.end());
    return text;
  }
  if (found.text_without != text) stripped.push_back(origin);
  return std::move(found.text_without);
}

Result<NetworkSettings> read_network_settings(const StringMap& user, bool share_credentials) {
  Reader reader{share_credentials};
  for (const auto& [name, value] : user) {
    if (listed(variables, to_upper(name))) reader.take_variable(name, value);
  }
  const auto home = value_or(user, "HOME", "/root");
  const auto config = value_or(user, "XDG_CONFIG_HOME", home + "/.config");
  TRY(reader.take_file(home + "/.pip/pip.conf", ".pip/pip.conf"));
  TRY(reader.take_file(value_or(user, "PIP_CONFIG_FILE", config + "/pip/pip.conf"), ".config/pip/pip.conf"));
  TRY(reader.take_file(value_or(user, "UV_CONFIG_FILE", config + "/uv/uv.toml"), ".config/uv/uv.toml"));
  TRY(reader.take_file(value_or(user, "CONDARC", home + "/.condarc"), ".condarc"));
  TRY(reader.take_file(home + "/.mambarc", ".mambarc"));
  TRY(reader.take_file(home + "/.npmrc", ".npmrc"));
  return std::move(reader.settings);
}

}  // namespace wheelmill::agent
