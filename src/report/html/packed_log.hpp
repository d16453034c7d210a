// Embeds a cell's log in a page. Logs can be very large, so the log is compressed in blocks of whole lines,
// which the browser can decompress separately. Only one block is in memory at a time.
#pragma once

#include "report/html/page.hpp"
#include "report/html/timeline.hpp"
#include "report/model/tally.hpp"

namespace wheelmill::report {

// Returns the index that web/log.js needs: the line count, the blocks, and a fold for each step. A missing
// file counts as an empty log.
Result<json::Object> pack_log(Page& page, const std::string& path, const JobTally& job,
                              const std::vector<StepTimes>& steps, bool is_running);

}  // namespace wheelmill::report
