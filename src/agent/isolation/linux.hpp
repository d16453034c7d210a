// Every call of the agent that only Linux has.
#pragma once

#include <cstdint>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::agent::linux_only {

// Makes orphaned descendants this process's children.
void adopt_orphans();
// Kills and reaps children until there are none. After adopt_orphans, that is every descendant.
void end_children();
// Kills this process when its parent dies.
void die_with_parent();
// Makes set-user-id programs, sudo among them, powerless here and below.
void forbid_new_privileges();

// Gives this process mounts of its own. True when that took a user namespace.
Result<bool> enter_mount_namespace();
// Enters a user namespace in which the present user has this id.
Result<> enter_user_namespace(uint32_t user, uint32_t group);
// Makes calls that change owners or ids succeed and do nothing, here and below.
Result<> ignore_changes_of_owner();

Strings mount_points();
// The first of `lower` lies on top. `scratch` takes the changes.
Result<> mount_overlay(const Strings& lower, const std::string& scratch, const std::string& target,
                       bool user_namespace);
Result<> mount_bind(const std::string& source, const std::string& target, bool writable);
Result<> mount_memory(const std::string& target);
// Marks a folder of an overlay's layer as hiding the layers below, in a user namespace.
void make_opaque(const std::string& folder);

int usable_cpus();

}  // namespace wheelmill::agent::linux_only
