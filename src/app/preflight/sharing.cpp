#include "app/preflight/sharing.hpp"

#include "app/preflight/cell_checks.hpp"
#include "store/source/git.hpp"

namespace wheelmill::app {

bool compiles_through_cache(ExaminedCell& cell) {
  if (!cell.runner || !cell.prepared.options.job_spec.share_compiles || !cell.builds()) return false;
  const auto& job = cell.job.job();
  // Windows jobs share only cicc and ptxas, so the estimates for Linux do not apply to them.
  if (cell.os == "Windows") return false;
  if (cell.os != "Linux") {
    cell.add("system", true, job.runs_on.span, fail("the compile cache is not available on {}", cell.os))
        .effect = plan::Effect::prevents_sharing;
    return false;
  }
  if (check::contains_any(cell.prepared.options.containers.image_for(cell.container), "alpine musl")) {
    cell.add("system", true, job.container ? job.container.span : job.runs_on.span,
             fail("the compile cache needs glibc, and the job's image has musl"))
        .effect = plan::Effect::prevents_sharing;
    return false;
  }
  return check::is_known(cell.container) && images_with_cache(cell);
}

PythonBoundKernels find_python_bound_kernels(const std::string& directory) {
  const store::Git git{directory};
  const auto search = [&](const Strings& options) {
    Strings arguments{"grep", "--untracked", "--null", "--no-color", "--extended-regexp"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.insert(arguments.end(), {"^(PYBIND11_MODULE|NB_MODULE|PyMODINIT_FUNC)", "--", "*.cu", "*.hip"});
    return git(arguments).value_or("");
  };
  PythonBoundKernels found;
  const auto matches = search({"--line-number"});
  for (const auto line : split_lines(matches)) {
    const auto fields = split(line, '\0');
    if (fields.size() < 3) continue;
    found.obstacles.push_back({"source", plan::Effect::prevents_sharing,
                               fail("this kernel file defines a Python module, so each Python compiles it")
                                   .help("move the module's definition to a small .cpp file")
                                   .in(std::string(fields[0]))
                                   .at({static_cast<int>(parse_integer(fields[1]).value_or(0))})
                                   .error()});
  }
  found.are_all = !found.obstacles.empty() && search({"--files-without-match"}).empty();
  return found;
}

}  // namespace wheelmill::app
