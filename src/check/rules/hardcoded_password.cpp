// hardcoded-password: reports a container registry password that is written in the file.
#include "check/subject.hpp"

namespace wheelmill::check {
namespace {

void check_credentials(Subject& subject, const Template& container) {
  const auto& password = container["credentials"]["password"];
  if (password.form != Form::literal) return;
  subject.warning(password.key_span,
                  fail("the password is written in the file")
                      .help("store the password in a secret, and write ${{{{ secrets.NAME }}}}"));
}

}  // namespace

void check_hardcoded_password(Subject& subject) {
  for (const auto& job : subject.workflow.jobs) {
    check_credentials(subject, job.container);
    for (const auto& service : job.services.entries) check_credentials(subject, service.value);
  }
}

}  // namespace wheelmill::check
