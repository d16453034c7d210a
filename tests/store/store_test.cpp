#include "base/files.hpp"
#include "base/tree_usage.hpp"
#include "store/runs/history.hpp"
#include "store/runs/recipe.hpp"
#include "store/trees.hpp"
#include "support/support.hpp"

namespace wheelmill::store {
namespace {

TEST(EventJson, KeepsItsStoredNames) {
  const JobFinished job{2, Conclusion::failure, 1.5, "why", false, {{"k", "v"}}, "7", "/jobs/a", "gpu", "n1"};
  const auto stored = to_stored(job);
  ASSERT_TRUE(stored);
  EXPECT_EQ(stored->kind, "job-finished");
  EXPECT_EQ(stored->json,
            R"({"job":2,"conclusion":"failure","seconds":1.5,"reason":"why","no_machine":false,)"
            R"("outputs":{"k":"v"},"kept_from":"7","left_folder":"/jobs/a","runner":"gpu","machine":"n1",)"
            R"("is_remote":false})");
  EXPECT_EQ(to_stored(*from_stored(*stored))->json, stored->json);
}

TEST(EventJson, IgnoresUnknownKindsAndMembers) {
  EXPECT_FALSE(to_stored(Log{0, "text\n"}));
  EXPECT_FALSE(from_stored({"of-a-later-release", "{}"}));
  const auto event =
      from_stored({"artifact-stored", R"({"name":"a","new":1,"files":[{"path":"p","size":5000000000}]})"});
  ASSERT_TRUE(event);
  const auto& artifact = std::get<ArtifactStored>(*event);
  EXPECT_EQ(artifact.name, "a");
  EXPECT_EQ(artifact.files.at(0).size, 5'000'000'000U);
}

TEST(EventJson, ReadsEventsFromBeforeNeedsAndSizesWereStored) {
  const auto cell = std::get<JobQueued>(
      *from_stored({"job-queued", R"({"job":3,"id":"a","name":"a","matrix":null,"key":"a[0]"})"}));
  EXPECT_EQ(cell.key, "a[0]");
  EXPECT_TRUE(cell.needs.empty() && cell.callers_matrix.is(json::Kind::null));
  const auto compiled = std::get<SourceCompiled>(*from_stored(
      {"source-compiled", R"({"job":1,"record":{"outcome":"reused","source":"a.cu","reason":"",)"
                          R"("milliseconds":5,"compile_milliseconds":900,"reads_python":true}})"}));
  EXPECT_EQ(compiled.record, (compile::Record{compile::Outcome::reused, "a.cu", "", 5, 900, true, 0, 0}));
}

TEST(EventJson, KeepsNeedsAndSizes) {
  const JobQueued cell{.needs = {0, 2}, .callers_matrix = json::Object{{"python", "3.12"}}};
  const auto back = std::get<JobQueued>(*from_stored(*to_stored(cell)));
  EXPECT_EQ(back.needs, cell.needs);
  EXPECT_EQ(back.callers_matrix, cell.callers_matrix);
  const compile::Record record{.peak_bytes = 5'000'000'000, .object_bytes = 7};
  EXPECT_EQ(std::get<SourceCompiled>(*from_stored(*to_stored(SourceCompiled{0, record}))).record, record);
}

TEST(EventJson, SurvivesAnyDamage) {
  const auto sound = *to_stored(SourceCompiled{1, {compile::Outcome::reused, "a.cu", "", 5, 900, true}});
  EXPECT_TRUE(rc::check([&](char byte) {
    auto damaged = sound;
    damaged.json[*rc::gen::inRange<size_t>(0, sound.json.size())] = byte;
    const auto event = from_stored(damaged);
    RC_ASSERT(!event || std::holds_alternative<SourceCompiled>(*event));
  }));
}

TEST(History, ListsOnlyRunsWhoseDirectoriesExist) {
  const auto directory = *TemporaryDirectory::create();
  for (const std::string id : {"1", "2", "3"}) {
    if (id != "2") {
      ASSERT_TRUE(make_directories(join_path(directory.path(), id)));
    }
    HistoryWriter writer(directory.path(), id);
    writer.add(RunStarted{.id = id, .title = "'); DROP TABLE runs; --", .directory = "/repo" + id});
    writer.add(Log{0, "not stored\n"});
    if (id == "1") writer.add(RunFinished{Conclusion::failure, 2});
    ASSERT_TRUE(writer.finish());
  }
  auto history = *History::open(directory.path());
  const auto runs = *history.list("", 10);
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[0].start.id, "3");
  EXPECT_FALSE(runs[0].end);
  EXPECT_EQ(runs[1].start.title, "'); DROP TABLE runs; --");
  EXPECT_EQ(runs[1].end->conclusion, Conclusion::failure);
  EXPECT_EQ(history.list("/repo1", 10)->size(), 1U);
  EXPECT_EQ(history.events("1")->size(), 2U);
  EXPECT_EQ(history.events("1", 1)->size(), 1U);

  // A run that reuses a number replaces the earlier run's events.
  ASSERT_TRUE(history.add("1", {{1, 0, RunStarted{.id = "1"}}}));
  EXPECT_EQ(history.events("1")->size(), 1U);
}

TEST(History, RefusesANewerFormat) {
  const auto directory = *TemporaryDirectory::create();
  ASSERT_TRUE(Database::open(directory.path() + "/history.db")->execute("PRAGMA user_version = 2"));
  EXPECT_THAT(History::open(directory.path()).error().message, testing::HasSubstr("from a newer wheelmill"));
}

TEST(Recipe, RoundTripsAndRefusesATruncatedFile) {
  const auto directory = *TemporaryDirectory::create();
  const auto path = directory.path() + "/recipe";
  const std::string utf16("\xff\xfeo\0n\0", 6);
  ASSERT_TRUE(save_recipe(path, {.options = {{"--job", {"a", "b"}}},
                                 .files = {{"w.yml", utf16}},
                                 .source = {.commit = "abc", .uncommitted_changes = true},
                                 .attempt = 3}));
  const auto recipe = *load_recipe(path);
  EXPECT_EQ(recipe.options.at("--job"), (Strings{"a", "b"}));
  EXPECT_EQ(recipe.files.at("w.yml"), utf16);
  EXPECT_EQ(recipe.source.commit, "abc");
  EXPECT_TRUE(recipe.source.uncommitted_changes && !recipe.source.is_repository);
  EXPECT_EQ(recipe.attempt, 3);

  const auto bytes = *read_file(path);
  for (size_t size = 0; size < bytes.size(); size += 7) {
    ASSERT_TRUE(write_file(path, bytes.substr(0, size)));
    EXPECT_FALSE(load_recipe(path));
  }
}

TEST(Trees, CountALinkedFileOnce) {
  const auto directory = *TemporaryDirectory::create();
  ASSERT_TRUE(make_directories(directory.path() + "/a"));
  ASSERT_TRUE(write_file(directory.path() + "/a/file", std::string(1 << 20, 'x')));
  ASSERT_TRUE(copy_tree(directory.path() + "/a", directory.path() + "/b", Copy::hard_link));
  EXPECT_EQ(read_file(directory.path() + "/b/file")->size(), 1U << 20);
  EXPECT_LT(usage_of(directory.path()).bytes, 1'200'000U);
}

}  // namespace
}  // namespace wheelmill::store
