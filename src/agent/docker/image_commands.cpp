// The docker subcommands that list, name and remove images. They change only the job's own table of images.
#include <algorithm>

#include "agent/docker/subcommands.hpp"

namespace wheelmill::agent {
namespace {

Failure no_such_image(const std::string& name) {
  return fail("No such image: {}", name).help("a job sees only the images that it has pulled, run or built");
}

Result<bool> passes_filters(const JobImage& image, const Strings& filters) {
  bool passes = true;
  for (const auto& filter : filters) {
    const auto value = filter.substr(filter.find('=') + 1);
    if (filter.starts_with("dangling=")) {
      passes &= image.name.empty() == is_listed("1 true", value);
    } else if (filter.starts_with("reference=")) {
      passes &= matches_name(value, image.repository()) ||
                matches_name(value, image.repository() + ":" + image.tag());
    } else {
      return refuse_docker_call("docker images --filter " + filter);
    }
  }
  return passes;
}

Result<std::string> format_image(const JobImage& image, std::string format, bool has_whole_id) {
  format = replace_all(replace_all(replace_all(format, "{{ ", "{{"), " }}", "}}"), "\\t", "\t");
  const StringMap fields{{"{{.Repository}}", image.repository()},
                         {"{{.Tag}}", image.tag()},
                         {"{{.ID}}", has_whole_id ? "sha256:" + image.id : image.id.substr(0, 12)}};
  auto line = format;
  for (const auto& [field, value] : fields) line = replace_all(line, field, value);
  if (line.contains("{{") || !format.contains("{{"))
    return refuse_docker_call("docker images --format " + format);
  return line + "\n";
}

Result<> prune_containers(const SubcommandCall& call) {
  auto& job = call.job;
  const auto listed = TRY(job.engine().ask({"ps", "--all", "--quiet", "--no-trunc", "--filter=status=created",
                                            "--filter=status=exited", "--filter=label=" + job.label()}));
  for (const auto id : split_words(listed)) {
    if (job.find_container(std::string(id)))
      TRY(docker_rm({job, call.caller, "rm", {{}, {std::string(id)}}}));
  }
  return {};
}

}  // namespace

Result<int> docker_pull(const SubcommandCall& call) {
  const auto& name = call.parsed.operands.front();
  TRY(call.job.obtain_image(call.caller, name, call.engine_words()));
  call.caller.print(name + "\n");
  return 0;
}

Result<int> docker_images(const SubcommandCall& call) {
  const auto& parsed = call.parsed;
  auto filters = parsed.values("filter");
  for (const auto& name : parsed.operands) filters.push_back("reference=" + name);
  auto format = parsed.has("quiet") ? "{{.ID}}" : parsed.value("format");
  if (format.empty()) {
    call.caller.print("REPOSITORY\tTAG\tIMAGE ID\n");
    format = "{{.Repository}}\t{{.Tag}}\t{{.ID}}";
  }
  for (const auto& image : call.job.images().list()) {
    if (TRY(passes_filters(image, filters)))
      call.caller.print(TRY(format_image(image, format, parsed.has("no-trunc"))));
  }
  return 0;
}

Result<int> docker_tag(const SubcommandCall& call) {
  auto image = call.job.images().find(call.parsed.operands[0]);
  if (!image) return no_such_image(call.parsed.operands[0]);
  image->name = call.parsed.operands[1];
  call.job.images().add(*std::move(image));
  return 0;
}

Result<int> docker_rmi(const SubcommandCall& call) {
  if (call.parsed.has("all")) {
    for (const auto& image : call.job.images().list()) call.job.images().remove(image.id);
  }
  int status = 0;
  for (const auto& name : call.parsed.operands) {
    if (call.job.images().remove(name)) {
      call.caller.print(fmt::format("Untagged: {}\n", name));
    } else {
      call.caller.print_error(render(no_such_image(name).error()));
      if (!call.parsed.has("force")) status = 1;
    }
  }
  return status;
}

// With a filter, this keeps everything: a prune is never needed, because the job's end removes it all.
Result<int> docker_prune(const SubcommandCall& call) {
  const bool is_filtered = !call.parsed.values("filter").empty();
  if (!is_filtered && is_listed("system/prune container/prune", call.name)) TRY(prune_containers(call));
  if (!is_filtered && is_listed("system/prune image/prune", call.name)) {
    for (const auto& image : call.job.images().list()) {
      if ((image.name.empty() || call.parsed.has("all")) && !call.job.uses_image(image.id))
        call.job.images().remove(image.id);
    }
  }
  call.caller.print("Total reclaimed space: 0B\n");
  return 0;
}

}  // namespace wheelmill::agent
