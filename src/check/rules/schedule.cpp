// schedule: reports a schedule that has valid syntax but that GitHub will not run as written.
#include <algorithm>
#include <bitset>

#include "base/files.hpp"
#include "check/subject.hpp"
#include "workflow/schema/cron.hpp"

namespace wheelmill::check {
namespace {

constexpr int shortest_interval = 5;

bool is_too_frequent(const workflow::Cron& cron) {
  // The interval across the end of an hour counts only if the schedule includes two consecutive hours.
  const bool has_next_hour = (cron.hours & (cron.hours >> 1 | cron.hours << 23)).any();
  for (int minute = 0; minute < 60; ++minute) {
    for (int later = minute + 1; cron.minutes[minute] && later < minute + shortest_interval; ++later) {
      if (cron.minutes[later % 60] && (later < 60 || has_next_hour)) return true;
    }
  }
  return false;
}

bool is_never_due(const workflow::Cron& cron) {
  // If the day of the week is restricted too, cron runs when either day field matches.
  if (cron.weekdays.count() < 7) return false;
  for (int month = 1; month <= 12; ++month) {
    const int days = month == 2 ? 29 : month == 4 || month == 6 || month == 9 || month == 11 ? 30 : 31;
    if (cron.months[month] && (cron.days << (63 - days)).any()) return false;
  }
  return true;
}

bool is_unknown_zone(const std::string& name) {
  const std::string zones = "/usr/share/zoneinfo";
  return is_file(zones + "/UTC") &&
         (name.contains("..") || name.starts_with('/') || !is_file(join_path(zones, name)));
}

}  // namespace

void check_schedule(Subject& subject) {
  for (const auto& trigger : subject.workflow.triggers) {
    for (const auto& [text, zone] : trigger.schedules) {
      const auto cron = workflow::parse_cron(text.text);
      if (cron && is_too_frequent(*cron)) {
        subject.warning(text.span,
                        fail("the schedule runs more often than every {} minutes", shortest_interval)
                            .help("this is GitHub's shortest interval; the first field is the minute"));
      }
      if (cron && is_never_due(*cron)) {
        subject.error(text.span,
                      fail("the schedule never runs").help("choose a day that exists in those months"));
      }
      if (zone && is_unknown_zone(zone->text)) {
        subject.warning(
            zone->span,
            fail("unknown time zone {}", quote(zone->text)).help("write an IANA name, such as Europe/Paris"));
      }
    }
  }
}

}  // namespace wheelmill::check
