#include "app/runs/run_remote_cache.hpp"

namespace wheelmill::app {

RunRemoteCache::RunRemoteCache(remote::Choice choice, const Preparation& prepared) {
  const auto& spec = prepared.options.job_spec;
  if (spec.offline && spec.share_compiles && !choice.url.empty())
    warning_ = fmt::format("the remote store {} was not used, because of --offline", choice.url);
  if (spec.offline || !spec.share_compiles) choice.url.clear();
  // The run's number is not in the trigger, because each machine counts its own runs.
  const remote::Trigger trigger{prepared.trigger_context.event.name,
                                (*prepared.scope().contexts.find("github"))["ref"].string()};
  cache_ = remote::open_remote_cache(choice, trigger, [this](const std::string& text) { warning_ = text; });
}

void RunRemoteCache::finish(const std::stop_token& abort, const store::EventSink& sink) {
  if (const auto& helper = cache_.helper) {
    auto wait = notify_if_slow("the uploads to the remote store", [&](std::string_view text) {
      sink(store::Note{std::string(trim(text)), true});
    });
    const auto usage = helper->finish(abort);
    wait = {};
    for (const auto& line : remote::describe_usage(helper->url(), helper->policy(), usage))
      sink(store::Note{line});
  }
  if (!warning_.empty()) sink(store::Note{warning_});
}

}  // namespace wheelmill::app
