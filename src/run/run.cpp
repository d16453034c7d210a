#include "run/run.hpp"

#include <thread>

#include "run/schedule/graph.hpp"
#include "run/schedule/matrix_gate.hpp"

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
                request.make_session,
                request.remote};
  // The note is emitted on its own thread. Otherwise a full output pipe would block the handling of the next
  // signal.
  std::jthread announcer;
  const std::stop_callback on_cancel(request.interruption.cancel, [&] {
    announcer = std::jthread([&] {
      shared.events.emit(
          store::Note{"Cancelling. Steps with `if: always()` still run; another Ctrl-C kills them.", true});
    });
  });
  shared.only_jobs = request.only_jobs;
  const Invocation invocation{request.workflow, request.scope, json::object_of(options.secrets)};
  const auto conclusion = TRY(run_jobs(shared, invocation, request.plan, request.interruption.cancel,
                                       matrix_gate(request, shared)))
                              .conclusion;
  if (request.results != nullptr) *request.results = shared.results;
  for (const auto& [reason, cells] : shared.left_out) {
    shared.events.note(shared.masker.mask(
        fmt::format("--only-runnable left out {}, because {}", count_of(cells, "cell"), reason)));
  }

  // After a failure, a cancellation or a partial run, the cells that --matrix names may never have been
  // created. So --matrix is not checked.
  if (conclusion == store::Conclusion::failure || conclusion == store::Conclusion::cancelled ||
      !request.only_jobs.empty())
    return conclusion;
  // Check --matrix again, because an undecided job may have been skipped, and a called workflow may have
  // computed a matrix.
  const auto filter = plan::check_filter(shared.cells, options.selection.matrix,
                                         {shared.skipped_matrices.begin(), shared.skipped_matrices.end()});
  if (filter) return conclusion;
  shared.events.note("the run fails because " + shared.masker.mask_pieces(error_as_text(filter.error())));
  return store::Conclusion::failure;
}

}  // namespace wheelmill::run
