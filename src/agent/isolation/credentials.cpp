#include "agent/isolation/credentials.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/encoding.hpp"

namespace wheelmill::agent {
namespace {

constexpr size_t npos = std::string_view::npos;

// A key that ends in one of these holds a credential: `_authToken`, `UV_INDEX_MAIN_PASSWORD`.
constexpr auto credential_keys = std::to_array<std::string_view>(
    {"token", "password", "passwd", "_auth", "authident", "secret", "api_key", "api-key", "apikey"});
// A URL query parameter whose name contains one of these words holds a credential.
constexpr auto credential_parameters =
    std::to_array<std::string_view>({"token", "key", "sig", "secret", "pass", "auth", "credential"});
// The path segment after one of these is a token. The first is conda's form.
constexpr auto token_prefixes =
    std::to_array<std::string_view>({"/t/", "//dl.cloudsmith.io/", "//packagecloud.io/priv/"});
constexpr auto not_tokens = std::to_array<std::string_view>({"", "simple", "public", "basic"});

std::string_view up_to_any(std::string_view text, std::string_view ends) {
  return text.substr(0, text.find_first_of(ends));
}

// Whether the word between `before` and `after` is the end of a setting's name. A word in a sentence or in a
// URL's user name is not.
bool is_setting_name(std::string_view before, std::string_view after) {
  const auto words = split_words(before);
  if (!words.empty() && words.back().contains("://") && !before.ends_with(' ')) return false;
  if (after.starts_with("\":")) return true;  // JSON may have several settings on one line.
  const auto is_lead = [](std::string_view word) { return word == "export" || word == "#" || word == ";"; };
  const auto others = words.size() - std::ranges::count_if(words, is_lead);
  return others == 0 || (others == 1 && !before.ends_with(' '));
}

// Returns the "user:password@host" at the start of `rest`, which is a URL after its "//". It normally ends at
// the first slash. But a password may contain a slash that was not escaped, so it continues to a later "@" if
// the text before the slash is not a plausible host and port.
std::string_view authority_of(std::string_view rest) {
  const auto address = up_to_any(rest.substr(0, rest.find("://")), " \t\"");
  auto authority = up_to_any(rest, "/ \t\"");
  for (size_t sign = 0; (sign = address.find('@', authority.size())) != npos;) {
    const auto host_and_port = authority.substr(authority.rfind('@') + 1);
    const auto host = up_to_any(host_and_port, ":");
    const auto port = host_and_port.substr(std::min(host.size() + 1, host_and_port.size()));
    if (host.starts_with('[') || host.starts_with('$') || port.starts_with('$')) break;
    const bool has_invalid_port =
        host != host_and_port && (port.empty() || port.find_first_not_of("0123456789") != npos);
    // A path may contain "@" too, as in npm's "/@scope" and git's "repository@branch".
    if (!has_invalid_port && (host.contains('.') || host == "localhost" || address[sign - 1] == '/')) break;
    authority = rest.substr(0, rest.find_first_of("/ \t\"", sign));
  }
  return authority;
}

// Every string_view that is passed to a method must point into the text, because `cut` uses its position.
class CredentialSearch {
 public:
  explicit CredentialSearch(std::string_view text) : text_(text), is_cut_(text.size()) {}

  void search_line(std::string_view line, bool is_proxy) {
    for (size_t at = 0; (at = line.find("://", at)) != npos; at += 3) {
      // The user name in an SSH URL is not a credential.
      if (!line.substr(0, at).ends_with("ssh") && !line.substr(0, at).ends_with("file"))
        search_address(line.substr(at + 1));
    }
    const auto lower = to_lower(line);
    // conda lists its proxies under the keys `http` and `https`.
    if (is_proxy || lower.contains("proxy") || trim(lower).starts_with("http")) search_bare_proxies(line);
    for (const auto key : credential_keys) {
      for (size_t at = 0; (at = lower.find(key, at)) != npos; at += key.size()) {
        if (is_setting_name(std::string_view(lower).substr(0, at), line.substr(at + key.size())))
          search_value(line.substr(at + key.size()));
      }
    }
  }

  // A netrc file holds only credentials, so all of its text is removed.
  void search_netrc() {
    std::string_view key;
    std::string_view login;
    for (const auto line : split_lines(text_)) {
      if (trim(line).starts_with('#')) continue;
      for (auto word : split_words(line)) {
        if (key == "login") login = word;
        if (key == "password") add_secret(replace_all(word, "\"", ""));
        if (key == "login" && is_token_like(login)) add_secret(login);
        key = word;
      }
    }
    if (!login.empty() || !secrets_.empty()) cut(text_);
  }

  Credentials finish() && {
    std::string kept;
    for (size_t i = 0; i < text_.size(); ++i) {
      if (!is_cut_[i]) kept += text_[i];
    }
    return {std::move(kept), std::move(secrets_)};
  }

 private:
  // Some indexes take the token as the user name, with a dummy password.
  static bool is_token_like(std::string_view name) { return name.size() >= 16 && !name.contains('@'); }

  void cut(std::string_view part) {
    std::fill_n(is_cut_.begin() + (part.data() - text_.data()), part.size(), true);
  }

  void add_secret(std::string_view secret) {
    if (secret.empty() || secret.starts_with('$')) return;  // "${TOKEN}" is a reference, not a secret.
    for (const auto& form : {std::string(secret), from_percent_encoded(secret)}) {
      if (std::ranges::count(secrets_, form) == 0) secrets_.push_back(form);
    }
  }

  // `authority` is "user:password@host".
  void search_login(std::string_view authority) {
    const size_t sign = authority.rfind('@');
    if (sign == npos || sign == 0) return;
    const auto user = up_to_any(authority.substr(0, sign), ":");
    const auto password = authority.substr(0, sign).substr(std::min(sign, user.size() + 1));
    add_secret(password);
    if (password.empty() || is_token_like(user)) add_secret(user);
    cut(authority.substr(0, sign + 1));
  }

  // `rest` is a URL from its "//" onwards.
  void search_address(std::string_view rest) {
    const auto authority = authority_of(rest.substr(2));
    search_login(authority);
    const size_t host = 2 + (authority.rfind('@') + 1);
    const auto address = rest.substr(0, rest.find_first_of(" \t\"',]", host));
    const auto path = up_to_any(address.substr(host), "?#");
    for (const auto prefix : token_prefixes) {
      const size_t at = address.substr(0, host + path.size()).find(prefix, host - 2);
      if (at == npos) continue;
      const auto token = up_to_any(address.substr(at + prefix.size()), "/?#");
      if (std::ranges::count(not_tokens, token) > 0) continue;
      add_secret(token);
      // Keep the host name, and remove the token together with its prefix in the path.
      const size_t start = address.find('/', std::max(at, host));
      cut(address.substr(start, at + prefix.size() + token.size() - start));
    }
    const auto query = up_to_any(address.substr(host + path.size()), "#");
    if (!query.empty()) search_query(query);
  }

  // Removes the whole query if any parameter is a credential, because a signature covers the other
  // parameters.
  void search_query(std::string_view query) {
    for (const auto parameter : split(query.substr(1), '&')) {
      const auto name = to_lower(up_to_any(parameter, "="));
      const auto is_in_name = [&](std::string_view word) { return name.contains(word); };
      if (name.size() == parameter.size() || std::ranges::none_of(credential_parameters, is_in_name))
        continue;
      if (!name.ends_with("headers")) add_secret(parameter.substr(name.size() + 1));
      cut(query);
    }
  }

  // Finds logins in proxy addresses that have no scheme, such as "user:password@host:3128".
  void search_bare_proxies(std::string_view line) {
    for (auto word : split_words(line)) {
      if (word.contains("://")) continue;
      const auto key = up_to_any(word, "=:");
      if (word.substr(key.size()).starts_with('=') && to_lower(key).contains("proxy"))
        word.remove_prefix(key.size() + 1);
      word.remove_prefix(std::min(word.find_first_not_of("=\"'"), word.size()));
      const auto host = word.substr(word.rfind('@') + 1);
      if (!host.empty() && (std::isalnum(static_cast<unsigned char>(host[0])) != 0 || host[0] == '['))
        search_login(word);
    }
  }

  // `rest` is the text after a key such as "password".
  void search_value(std::string_view rest) {
    const auto skip = [&](std::string_view signs) {
      rest.remove_prefix(std::min(rest.find_first_not_of(signs), rest.size()));
    };
    skip("\"' \t");
    if (!rest.starts_with('=') && !rest.starts_with(':')) return;
    rest.remove_prefix(1);
    skip(" \t");
    const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
    const auto value = quoted ? up_to_any(rest.substr(1), rest.substr(0, 1)) : up_to_any(rest, " \t");
    constexpr auto switches =
        std::to_array<std::string_view>({"true", "false", "yes", "no", "null", "0", "1"});
    if (value.empty() || std::string_view("$`=").contains(value[0]) ||
        std::ranges::count(switches, to_lower(value)) > 0)
      return;
    add_secret(value);
    cut(value);
  }

  std::string_view text_;
  std::vector<bool> is_cut_;
  Strings secrets_;
};

}  // namespace

Credentials find_credentials(std::string_view origin, std::string_view text) {
  CredentialSearch search(text);
  if (origin.ends_with("netrc") || origin.contains("/apt/auth.conf")) {
    search.search_netrc();
  } else {
    const bool is_proxy = to_lower(origin).ends_with("proxy");
    for (const auto line : split_lines(text)) search.search_line(line, is_proxy);
  }
  return std::move(search).finish();
}

}  // namespace wheelmill::agent
