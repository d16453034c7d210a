// actions/upload-release-asset.
#include "actions/builtins.hpp"
#include "actions/releases/release_calls.hpp"

namespace wheelmill::actions {
namespace {

Result<> run_upload_release_asset(Step& step) {
  const auto url = TRY(step.required("upload_url"));
  const auto file = step.resolve(TRY(step.required("asset_path")));
  const auto name = TRY(step.required("asset_name"));
  const auto type = TRY(step.required("asset_content_type"));
  const auto asset = TRY(ReleaseCalls::from_variable(step).upload(url, file, name, type));
  step.set_output("browser_download_url", asset["browser_download_url"].string());
  return {};
}

}  // namespace

Implementation upload_release_asset() { return {.run = run_upload_release_asset}; }

}  // namespace wheelmill::actions
