#include "plan/matrix.hpp"

#include <algorithm>
#include <string>

#include "expr/value.hpp"

namespace wheelmill::plan {
namespace {

using json::Value;

// The limit on work, counted in comparisons of small values. A real matrix needs a few thousand. The limit
// stops a matrix that has billions of combinations and excludes nearly all of them.
constexpr size_t max_work = 1000000;
constexpr size_t work_per_stored_value = 4;

struct Axis {
  std::string key;
  Value values;
};

// An entry of `include` or `exclude`.
struct Rule {
  std::vector<std::pair<size_t, Value>> conditions;  // Pairs of an axis index and the required value.
  json::Object extras;                               // The entry's keys that are not axes.
  bool has_matched = false;
};

bool covers_counting(const Value& pattern, const Value& value, size_t& work) {
  work += 1 + (pattern.string().size() + value.string().size()) / 64;
  if (pattern.is_primitive()) return expr::loosely_equal(pattern, value);
  for (size_t i = 0; i < pattern.array().size(); ++i) {
    if (!covers_counting(pattern.array()[i], i < value.array().size() ? value.array()[i] : Value(), work))
      return false;
  }
  return std::ranges::all_of(pattern.object(), [&](const auto& member) {
    return covers_counting(member.second, value[member.first], work);
  });
}

class Expander {
 public:
  explicit Expander(const Value& matrix) {
    for (const auto& [key, values] : matrix.object()) {
      if (key == "include" || key == "exclude") continue;
      axis_index_.set(key, axes_.size());
      axes_.push_back({key, values});
    }
    excludes_by_last_axis_.resize(axes_.size());
    for (const auto& entry : matrix["include"].array()) includes_.push_back(rule_for(entry));
    for (const auto& entry : matrix["exclude"].array()) {
      auto rule = rule_for(entry);
      size_t last = 0;
      for (const auto& condition : rule.conditions) last = std::max(last, condition.first);
      if (!rule.conditions.empty()) excludes_by_last_axis_[last].push_back(std::move(rule));
    }
  }

  Result<std::vector<Combination>> expand() && {
    if (!axes_.empty()) TRY(add_product());
    for (const auto& rule : includes_) {
      if (rule.has_matched) continue;
      json::Object values;
      for (const auto& [axis, value] : rule.conditions) values.set(axes_[axis].key, value);
      for (const auto& [key, value] : rule.extras) values.set(key, value);
      const size_t named = values.size();
      TRY(add({.values = std::move(values), .named = named}));
    }
    return std::move(combinations_);
  }

 private:
  Rule rule_for(const Value& entry) const {
    Rule rule;
    for (const auto& [key, value] : entry.object()) {
      if (const auto* index = axis_index_.find(key)) {
        rule.conditions.emplace_back(static_cast<size_t>(index->number()), value);
      } else {
        rule.extras.set(key, value);
      }
    }
    return rule;
  }

  // Searches depth first, so that one exclusion skips all combinations that have the same prefix.
  Result<> add_product() {
    for (chosen_ = {0}; !chosen_.empty();) {
      if (++work_ > max_work) return too_much_work();
      const size_t axis = chosen_.size() - 1;
      if (chosen_[axis] == axes_[axis].values.array().size()) {
        chosen_.pop_back();
        if (!chosen_.empty()) ++chosen_.back();
      } else if (std::ranges::any_of(excludes_by_last_axis_[axis],
                                     [&](const Rule& rule) { return applies(rule); })) {
        ++chosen_[axis];
      } else if (chosen_.size() < axes_.size()) {
        chosen_.push_back(0);
      } else {
        TRY(add(current_combination()));
        ++chosen_[axis];
      }
    }
    return {};
  }

  Combination current_combination() {
    Combination result{.named = axes_.size()};
    for (size_t axis = 0; axis < axes_.size(); ++axis) result.values.set(axes_[axis].key, current(axis));
    work_ += work_per_stored_value * axes_.size();
    for (auto& rule : includes_) {
      if (!applies(rule)) continue;
      rule.has_matched = true;
      for (const auto& [key, value] : rule.extras) result.values.set(key, value);
      work_ += work_per_stored_value * rule.extras.size();
    }
    return result;
  }

  const Value& current(size_t axis) const { return axes_[axis].values.array()[chosen_[axis]]; }

  bool applies(const Rule& rule) {
    return std::ranges::all_of(rule.conditions, [&](const auto& condition) {
      return covers_counting(condition.second, current(condition.first), work_);
    });
  }

  Result<> add(Combination combination) {
    if (combinations_.size() == max_cells) {
      return fail("the matrix has more than {} cells", max_cells)
          .help("this is GitHub's limit; split the job");
    }
    combinations_.push_back(std::move(combination));
    return {};
  }

  static Failure too_much_work() {
    return fail("the matrix has too many combinations to expand")
        .help("list the combinations that you want in `include`, instead of excluding the others");
  }

  std::vector<Axis> axes_;
  json::Object axis_index_;
  std::vector<Rule> includes_;
  std::vector<std::vector<Rule>> excludes_by_last_axis_;
  std::vector<size_t> chosen_;  // The index of the current value of each axis chosen so far.
  std::vector<Combination> combinations_;
  size_t work_ = 0;
};

}  // namespace

bool covers(const Value& pattern, const Value& value) {
  size_t work = 0;
  return covers_counting(pattern, value, work);
}

Result<std::vector<Combination>> expand_matrix(const Value& matrix) { return Expander(matrix).expand(); }

}  // namespace wheelmill::plan
