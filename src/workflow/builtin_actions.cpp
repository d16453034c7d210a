#include "workflow/builtin_actions.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wheelmill::workflow {
namespace {

BuiltinInput required_input(std::string_view name) { return {.name = name, .required = true}; }

BuiltinAction idle_action(std::string_view name) { return {.name = name, .does_nothing = true}; }

template <class Item>
const Item* find_by_name(const std::vector<Item>& items, std::string_view name) {
  const auto found =
      std::ranges::find_if(items, [&](const Item& item) { return equal_ignoring_case(item.name, name); });
  return found == items.end() ? nullptr : &*found;
}

}  // namespace

const std::vector<BuiltinAction>& builtin_actions() {
  static const std::vector<BuiltinAction> all{
      {"actions/cache",
       {
           required_input("path"),
           required_input("key"),
           {"restore-keys"},
           {"fail-on-cache-miss", "false"},
           {"lookup-only", "false"},
           {"save-always", "false"},
           {"upload-chunk-size", "", Support::moot},
           {"enableCrossOsArchive", "false", Support::moot},
       },
       {"cache-hit"}},
      {"actions/cache/restore",
       {
           required_input("path"),
           required_input("key"),
           {"restore-keys"},
           {"fail-on-cache-miss", "false"},
           {"lookup-only", "false"},
           {"enableCrossOsArchive", "false", Support::moot},
       },
       {"cache-hit", "cache-primary-key", "cache-matched-key"}},
      {"actions/cache/save",
       {
           required_input("path"),
           required_input("key"),
           {"upload-chunk-size", "", Support::moot},
           {"enableCrossOsArchive", "false", Support::moot},
       },
       {}},
      {"actions/checkout",
       {
           {"repository"},
           {"ref"},
           {"path"},
           {"clean", "true"},
           {"fetch-depth", "1"},
           {"fetch-tags", "false"},
           {"submodules", "false"},
           {"sparse-checkout"},
           {"sparse-checkout-cone-mode", "true"},
           {"lfs", "false", Support::refused},
           {"github-server-url", "https://github.com", Support::refused},
           {"filter", "", Support::moot},
           {"token", "", Support::moot},
           {"ssh-key", "", Support::moot},
           {"ssh-known-hosts", "", Support::moot},
           {"ssh-strict", "", Support::moot},
           {"ssh-user", "", Support::moot},
           {"persist-credentials", "", Support::moot},
           {"show-progress", "", Support::moot},
           {"set-safe-directory", "", Support::moot},
           {"allow-unsafe-pr-checkout", "", Support::moot},
       },
       {"ref", "commit"}},
      {"actions/create-release",
       {
           required_input("tag_name"),
           {"release_name"},
           {"body"},
           {"body_path"},
           {"draft", "false"},
           {"prerelease", "false"},
           {"commitish"},
           {"owner"},
           {"repo"},
       },
       {"id", "html_url", "upload_url"}},
      {"actions/download-artifact",
       {
           {"name"},
           {"artifact-ids"},
           {"path"},
           {"pattern"},
           {"merge-multiple", "false"},
           {"github-token"},
           {"run-id"},
           {"skip-decompress", "false"},
           {"repository", "", Support::moot},
           {"digest-mismatch", "", Support::moot},
       },
       {"download-path"}},
      {"actions/setup-python",
       {
           {"python-version"},
           {"python-version-file"},
           {"architecture"},
           {"update-environment", "true"},
           {"allow-prereleases", "false"},
           {"pip-version"},
           {"pip-install", "", Support::refused},
           {"freethreaded", "false", Support::refused},
           {"cache", "", Support::moot},
           {"cache-dependency-path", "", Support::moot},
           {"check-latest", "", Support::moot},
           {"token", "", Support::moot},
       },
       {"python-version", "python-path", "cache-hit"}},
      {"actions/upload-artifact",
       {
           {"name", "artifact"},
           required_input("path"),
           {"if-no-files-found", "warn"},
           {"overwrite", "false"},
           {"include-hidden-files", "false"},
           {"archive", "true"},
           {"retention-days", "", Support::moot},
           {"compression-level", "", Support::moot},
       },
       {"artifact-id", "artifact-url", "artifact-digest"}},
      {"actions/upload-release-asset",
       {
           required_input("upload_url"),
           required_input("asset_path"),
           required_input("asset_name"),
           required_input("asset_content_type"),
       },
       {"browser_download_url"}},
      {"Jimver/cuda-toolkit",
       {
           {"cuda", "13.2.0"},
           {"sub-packages", "[]"},
           {"non-cuda-sub-packages", "[]"},
           {"method", "local"},
           {"linux-local-args", "", Support::moot},
           {"use-github-cache", "", Support::moot},
           {"use-local-cache", "", Support::moot},
           {"log-file-suffix", "", Support::moot},
       },
       {"cuda", "CUDA_PATH"}},
      {"joutvhu/get-release",
       {
           {"owner"},
           {"repo"},
           {"tag_name"},
           {"latest", "false"},
           {"prerelease"},
           {"pattern"},
           {"debug"},
           {"throwing"},
       },
       {"id", "node_id", "url", "html_url", "assets_url", "upload_url", "name", "tag_name", "draft",
        "prerelease", "target_commitish", "created_at", "published_at", "body"}},
      {"mikepenz/action-junit-report",
       {
           {"report_paths", "**/junit-reports/TEST-*.xml"},
           {"check_name", "JUnit Test Report"},
           {"test_files_prefix"},
           {"check_annotations", "true"},
           {"annotations_limit"},
           {"skip_annotations"},
           {"check_retries", "false"},
           {"fail_on_failure", "false"},
           {"fail_on_parse_error", "false"},
           {"require_tests", "false"},
           {"require_passed_tests", "false"},
           {"job_summary", "true"},
           {"job_summary_text"},
           {"token", "", Support::moot},
           {"github_token", "", Support::moot},
           {"group_reports", "", Support::moot},
           {"exclude_sources", "", Support::moot},
           {"annotate_only", "", Support::moot},
           {"update_check", "", Support::moot},
           {"commit", "", Support::moot},
           {"include_passed", "", Support::moot},
           {"include_skipped", "", Support::moot},
           {"check_title_template", "", Support::moot},
           {"bread_crumb_delimiter", "", Support::moot},
           {"summary", "", Support::moot},
           {"suite_regex", "", Support::moot},
           {"transformers", "", Support::moot},
           {"detailed_summary", "", Support::moot},
           {"flaky_summary", "", Support::moot},
           {"verbose_summary", "", Support::moot},
           {"skip_success_summary", "", Support::moot},
           {"include_empty_in_summary", "", Support::moot},
           {"include_time_in_summary", "", Support::moot},
           {"simplified_summary", "", Support::moot},
           {"group_suite", "", Support::moot},
           {"comment", "", Support::moot},
           {"updateComment", "", Support::moot},
           {"annotate_notice", "", Support::moot},
           {"follow_symlink", "", Support::moot},
           {"job_name", "", Support::moot},
           {"truncate_stack_traces", "", Support::moot},
           {"resolve_ignore_classname", "", Support::moot},
           {"skip_comment_without_tests", "", Support::moot},
           {"pr_id", "", Support::moot},
       },
       {"total", "passed", "skipped", "failed", "retried", "time", "summary", "detailed_summary",
        "flaky_summary", "report_url"}},
      {"pypa/gh-action-pypi-publish",
       {
           {"packages-dir"},
           {"packages_dir", "dist"},
           {"skip-existing"},
           {"skip_existing", "false"},
           {"verify-metadata", "", Support::moot},
           {"verify_metadata", "", Support::moot},
           {"print-hash"},
           {"print_hash", "false"},
           {"verbose", "false"},
           {"password", "", Support::moot},
           {"repository-url", "", Support::moot},
           {"repository_url", "", Support::moot},
           {"user", "", Support::moot},
           {"attestations", "", Support::moot},
       },
       {}},
      {"softprops/action-gh-release",
       {
           {"tag_name"},
           {"name"},
           {"body"},
           {"body_path"},
           {"append_body"},
           {"draft"},
           {"prerelease"},
           {"make_latest"},
           {"files"},
           {"working_directory"},
           {"overwrite_files", "true"},
           {"fail_on_unmatched_files"},
           {"repository"},
           {"token"},
           {"target_commitish"},
           {"generate_release_notes"},
           {"previous_tag", "", Support::moot},
           {"preserve_order", "", Support::moot},
           {"discussion_category_name", "", Support::moot},
       },
       {"url", "id", "upload_url", "assets"}},
      {"svenstaro/upload-release-action",
       {
           required_input("file"),
           {"tag"},
           {"asset_name"},
           {"file_glob"},
           {"overwrite"},
           {"check_duplicates"},
           {"promote"},
           {"draft"},
           {"prerelease"},
           {"make_latest"},
           {"release_name"},
           {"body"},
           {"target_commit"},
           {"repo_name"},
           {"release_id"},
           {"repo_token"},
       },
       {"browser_download_url", "release_id"}},
      idle_action("AdityaGarg8/remove-unwanted-software"),
      idle_action("easimon/maximize-build-space"),
      idle_action("endersonmenezes/free-disk-space"),
      idle_action("insightsengineering/disk-space-reclaimer"),
      idle_action("jlumbroso/free-disk-space"),
      idle_action("pierotofy/set-swap-space"),
      idle_action("ublue-os/remove-unwanted-software"),
  };
  return all;
}

const BuiltinAction* find_builtin_action(std::string_view name) {
  return find_by_name(builtin_actions(), name);
}

const BuiltinInput* find_builtin_input(const BuiltinAction& action, std::string_view name) {
  return find_by_name(action.inputs, name);
}

Result<> check_builtin_input(const BuiltinAction& action, std::string_view name, std::string_view value) {
  const auto* input = find_builtin_input(action, name);
  if (input == nullptr || input->support != Support::refused || trim(value).empty() ||
      equal_ignoring_case(trim(value), input->default_value)) {
    return {};
  }
  return fail("the built-in {} does not support the input \"{}\"", action.name, name)
      .help("--no-builtin runs the real action");
}

}  // namespace wheelmill::workflow
