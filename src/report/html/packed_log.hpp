// Puts a cell's log into a page in blocks of whole lines, which a browser can unpack one by one. Only one
// block is in memory at a time.
#pragma once

#include "report/html/page.hpp"
#include "report/html/timeline.hpp"
#include "report/model/tally.hpp"

namespace wheelmill::report {

// What web/log.js needs to read it: its count of lines, its blocks, and a fold for each step. A missing file
// is an empty log.
Result<json::Object> pack_log(Page& page, const std::string& path, const JobTally& job,
                              const std::vector<StepTimes>& steps, bool is_running);

}  // namespace wheelmill::report
