// `wheelmill report`: writes a run as one HTML file.
#include <fcntl.h>
#include <unistd.h>

#include "app/runs/past_run.hpp"
#include "base/files.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"

namespace wheelmill::cli {
namespace {

struct ReportArguments {
  std::string run;
  std::string output;
};

Result<> write_report_to(const app::OpenRun& run, int file, const std::string& name) {
  return app::write_report(run, false, [&](std::string_view piece) {
    return write_all(file, piece) ? Result<>() : fail_errno("write", name);
  });
}

// An existing file is replaced only when the whole report has been written.
Result<> write_report_file(const app::OpenRun& run, const std::string& name) {
  const auto info = file_info(name);
  if (name.ends_with('/') || (info && info->kind == FileKind::directory))
    return fail("{} is a directory", name)
        .help("--output takes a file, such as {}", join_path(name, "report.html"));
  if (info && info->kind != FileKind::file)
    return write_report_to(run, TRY(open_file(name, O_WRONLY)).get(), name);

  const auto path = real_path(name).value_or(name);
  if (path.contains('/')) TRY(make_directories(parent_path(path)));
  const auto partial = fmt::format("{}.{}.tmp", path, random_name());
  const auto file = open_file(partial, O_WRONLY | O_CREAT | O_EXCL, info ? info->mode : 0666);
  if (!file) return fail_errno("write", name).help("--output chooses another file");
  auto written = write_report_to(run, file->get(), name);
  if (written) written = rename_path(partial, path);
  if (!written) unlink(partial.c_str());
  return written;
}

Result<int> make_report(const ReportArguments& arguments) {
  const auto run = TRY(app::open_run(arguments.run));
  if (arguments.output == "-" || arguments.output == "/dev/stdout") {
    TRY(app::write_report(run, false, print));
    return exit_success;
  }
  const auto name = arguments.output.empty() ? fmt::format("wheelmill-report-{}.html", run.directory.id())
                                             : arguments.output;
  TRY(write_report_file(run, name));
  TRY(print(name + "\n"));
  return exit_success;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {
      .name = "report",
      .description = "Write a run's report as one HTML file",
      .options = {{"run", "RUN", "A run number; by default the latest run", &arguments->run},
                  {"-o,--output", "FILE",
                   "The file to write; by default wheelmill-report-RUN.html; - is standard output",
                   &arguments->output}},
      .examples = {{"Write the latest run's report to a file that you can send", "--output report.html"}},
      .run = [arguments] { return make_report(*arguments); },
  };
}

}  // namespace wheelmill::cli
