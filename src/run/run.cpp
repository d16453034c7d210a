#include "run/run.hpp"

#include <thread>

#include "run/schedule/graph.hpp"

namespace wheelmill::run {

Result<store::Conclusion> run_workflow(const Request& request, const store::EventSink& sink) {
  const auto& options = request.options;
  Shared shared{options,
                request.services,
                request.callees,
                request.interruption.cancel,
                request.interruption.abort,
                masker_of(options.secrets),
                Events(sink),
                {},
                CellAdmission({options.job_spec.cache_directory}),
                request.kept,
                request.on_failure,
                request.make_session};
  // On a thread, so that a full pipe does not keep the next signal from being heard.
  std::jthread herald;
  const std::stop_callback on_cancel(request.interruption.cancel, [&] {
    herald = std::jthread([&] {
      shared.events.emit(
          store::Note{"Cancelling. Steps with `if: always()` still run; another Ctrl-C kills them.", true});
    });
  });
  const Invocation invocation{request.workflow, request.scope, json::object_of(options.secrets)};
  const auto conclusion =
      TRY(run_jobs(shared, invocation, request.plan, request.interruption.cancel)).conclusion;

  // A failure or a cancellation may have kept the cells that --matrix names from being made.
  if (conclusion == store::Conclusion::failure || conclusion == store::Conclusion::cancelled)
    return conclusion;
  // Only now are the cells of computed matrices and called workflows known.
  const auto filter = plan::check_filter(shared.cells, options.selection.matrix,
                                         {shared.skipped_matrices.begin(), shared.skipped_matrices.end()});
  if (filter) return conclusion;
  shared.events.note("the run fails, as " + shared.masker.mask_pieces(one_message(filter.error())));
  return store::Conclusion::failure;
}

}  // namespace wheelmill::run
