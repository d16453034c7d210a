#include "run/job/job_containers.hpp"

#include <algorithm>

#include "backend/arguments.hpp"
#include "run/step/builtin_step.hpp"

namespace wheelmill::run {
namespace {

Strings texts_in(const json::Value& list) {
  Strings texts;
  for (const auto& item : list.array()) texts.push_back(json::to_text(item));
  return texts;
}

// A container's `env` may use the `runner` and `job` contexts, but little is known about them before the job
// starts.
Result<expr::Scope> scope_before_start(const Options& options, const Assignment& assignment) {
  auto scope = assignment.scope;
  scope.contexts.set("secrets", assignment.invocation.secrets);
  scope.contexts.set("runner", json::Object{{"os", "Linux"}, {"arch", options.runners.arch}});
  scope.contexts.set("job", json::Object{{"status", "success"}});
  auto env = options.environment;
  for (const auto* pairs : {&assignment.invocation.workflow.env, &assignment.job.env}) {
    for (auto& [name, value] : TRY(workflow::evaluate_pairs(*pairs, scope))) env[name] = std::move(value);
  }
  scope.contexts.set("env", json::object_of(env, json::KeyCase::exact));
  return scope;
}

// The image of the result is empty if the job does not want this container.
Result<backend::ReviewedContainer> read_container(const json::Value& value, backend::Role role, bool has_gpus,
                                                  const backend::ContainerPolicy& policy, JobLog& log) {
  std::string image(trim(value.is(json::Kind::string) ? value.string() : value["image"].string()));
  if (image.starts_with("docker://")) image.erase(0, 9);
  if (image.empty()) return backend::ReviewedContainer{};
  auto reviewed = TRY(backend::review_container(
      {value["options"].string(), texts_in(value["ports"]), texts_in(value["volumes"])}, role, has_gpus,
      policy));
  if (!reviewed.dropped.empty())
    log.note(fmt::format("the options of {} were used without {}", image, join(reviewed.dropped, " ")));

  auto& container = reviewed.container;
  container.image = image_to_use(image, policy, log);
  for (const auto& [name, text] : value["env"].object()) container.environment[name] = json::to_text(text);
  container.environment.insert({{"GITHUB_ACTIONS", "true"}, {"CI", "true"}});
  if (!value["entrypoint"].string().empty()) container.entrypoint = value["entrypoint"].string();
  container.command = backend::split_arguments(value["command"].string());
  // The credentials belong to the original image's registry, so they must not go to the registry of a
  // replacement.
  if (container.image == image) {
    container.username = value["credentials"]["username"].string();
    container.password = value["credentials"]["password"].string();
  }
  return reviewed;
}

bool may_run_docker_action(const std::vector<workflow::Step>& steps, const Options& options) {
  return std::ranges::any_of(steps, [&](const workflow::Step& step) {
    if (const auto* group = std::get_if<workflow::ParallelStep>(&step.body))
      return may_run_docker_action(group->steps, options);
    const auto* call = std::get_if<workflow::UsesStep>(&step.body);
    return call != nullptr && builtin_for(call->uses, options) == nullptr;
  });
}

void add_refusals(const workflow::Template& container, backend::Role role,
                  const backend::ContainerPolicy& policy, std::vector<Error>& errors) {
  const auto review = [&](const workflow::Template& text, const backend::ContainerSettings& words) {
    if (text.form != workflow::Form::literal) return;
    if (const auto reviewed = backend::review_container(words, role, false, policy); !reviewed)
      errors.push_back(workflow::error_at(text, Failure(reviewed.error())).error());
  };
  if (container["image"].form != workflow::Form::literal) return;
  review(container["options"], {.options = container["options"].text});
  for (const auto& port : container["ports"].items) review(port, {.ports = {port.text}});
  for (const auto& volume : container["volumes"].items) review(volume, {.volumes = {volume.text}});
}

}  // namespace

std::string image_to_use(const std::string& image, const backend::ContainerPolicy& policy, JobLog& log) {
  auto used = policy.image_for(image);
  if (used != image) log.note(fmt::format("the image {} was used in place of {}", used, image));
  return used;
}

Result<> add_containers(const Options& options, const Assignment& assignment, const backend::Offer& offer,
                        JobLog& log, agent::JobSpec& spec) {
  const auto& job = assignment.job;
  spec.container_policy = options.containers;
  spec.container_steps = may_run_docker_action(job.steps, options);
  if (!job.container && !job.services) return {};

  const auto scope = TRY(scope_before_start(options, assignment));
  const auto read = [&](const workflow::Template& source, const json::Value& value,
                        backend::Role role) -> Result<backend::ReviewedContainer> {
    auto reviewed = read_container(value, role, offer.gpus.has_value(), options.containers, log);
    if (!reviewed) return workflow::error_at(source, Failure(reviewed.error()));
    return reviewed;
  };
  auto own = TRY(read(job.container, TRY(workflow::evaluate(job.container, scope)), backend::Role::job));
  if (!own.container.image.empty()) {
    spec.isolation = agent::Isolation::container;
    spec.container = std::move(own.container);
    if (!offer.gpus && own.gpus.count != 0) {
      own.gpus.model = spec.gpus.model;
      spec.gpus = own.gpus;
    }
  }
  const auto services = TRY(workflow::evaluate(job.services, scope));
  for (const auto& [name, value] : services.object()) {
    auto service = TRY(read(job.services, value, backend::Role::service)).container;
    service.name = name;
    // A job in a container reaches a service by name. So any free host port will do, and cells need not wait
    // for each other's ports.
    for (auto& port : service.ports)
      port.outer = spec.isolation == agent::Isolation::container ? 0 : port.outer;
    if (!service.image.empty()) spec.services.push_back(std::move(service));
  }
  return {};
}

std::vector<Error> refused_container_options(const workflow::Job& job,
                                             const backend::ContainerPolicy& policy) {
  std::vector<Error> errors;
  add_refusals(job.container, backend::Role::job, policy, errors);
  for (const auto& service : job.services.entries)
    add_refusals(service.value, backend::Role::service, policy, errors);
  return errors;
}

json::Object job_context(const agent::JobPlace& place, std::string_view status) {
  json::Object job{{"status", status}};
  json::Object container;
  if (place.isolation == agent::Isolation::container) container.set("id", place.container);
  if (!place.network.empty()) container.set("network", place.network);
  if (!container.empty()) job.set("container", std::move(container));
  json::Object services;
  for (const auto& service : place.services) {
    services.set(service.name, json::Object{{"id", service.id},
                                            {"network", place.network},
                                            {"ports", json::object_of(service.ports)}});
  }
  if (!place.services.empty()) job.set("services", std::move(services));
  return job;
}

}  // namespace wheelmill::run
