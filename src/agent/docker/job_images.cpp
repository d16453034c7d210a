#include "agent/docker/job_images.hpp"

#include <algorithm>

#include "agent/containers/engine.hpp"

namespace wheelmill::agent {
namespace {

// docker and podman add different registries to a short name.
std::string comparable_name(std::string_view name) {
  for (const std::string_view prefix : {"docker.io/", "library/", "localhost/"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return std::string(name) + (end_of_repository(name) == std::string_view::npos ? ":latest" : "");
}

bool has_image_name(const JobImage& image, std::string_view name) {
  return !image.name.empty() && comparable_name(image.name) == comparable_name(name);
}

bool has_image_id(const JobImage& image, std::string_view id) {
  constexpr size_t shortest = 4;
  if (id.starts_with("sha256:")) id.remove_prefix(7);
  return id.size() >= shortest && image.id.starts_with(id);
}

}  // namespace

std::string JobImage::repository() const {
  return name.empty() ? "<none>" : name.substr(0, end_of_repository(name));
}

std::string JobImage::tag() const {
  const size_t end = end_of_repository(name);
  if (name.empty() || (end != std::string::npos && name[end] == '@')) return "<none>";
  return end == std::string::npos ? "latest" : name.substr(end + 1, name.find('@') - end - 1);
}

std::optional<JobImage> JobImages::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  for (const auto matches : {has_image_name, has_image_id}) {
    const auto found = std::ranges::find_if(images_, [&](const auto& image) { return matches(image, name); });
    if (found != images_.end()) return *found;
  }
  return std::nullopt;
}

void JobImages::add(JobImage image) {
  const std::lock_guard lock(mutex_);
  for (auto& other : images_) {
    if (has_image_name(other, image.name)) other.name.clear();
  }
  images_.push_back(std::move(image));
  for (size_t i = images_.size(); i-- > 0;) {
    if (images_[i].name.empty() && std::ranges::count(images_, images_[i].id, &JobImage::id) > 1)
      images_.erase(images_.begin() + static_cast<ptrdiff_t>(i));
  }
}

bool JobImages::remove(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return std::erase_if(images_, [&](const auto& image) { return has_image_name(image, name); }) > 0 ||
         std::erase_if(images_, [&](const auto& image) { return has_image_id(image, name); }) > 0;
}

std::vector<JobImage> JobImages::list() const {
  const std::lock_guard lock(mutex_);
  return images_;
}

}  // namespace wheelmill::agent
