// The head sizes that kernels/ has files for.
#pragma once

#include <utility>

namespace attention {

using HeadSizes = std::integer_sequence<int, 32, 64, 128>;

}  // namespace attention
