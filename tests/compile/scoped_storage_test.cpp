#include "compile/storage/scoped_storage.hpp"

#include "compile/remote/bundle.hpp"
#include "compile/remote/helper_calls.hpp"
#include "compile/storage/local_storage.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

class Scopes : public testing::Test {
 protected:
  // Returns the scopes that find the key.
  std::string readers_of(const std::string& key) {
    Strings found;
    for (const char* scope : {"", "local", "private:v1", "untrusted:1", "untrusted:2"}) {
      if (ScopedStorage(local, scope).get(Section::entries, key).value())
        found.emplace_back(*scope == 0 ? "any" : scope);
    }
    return join(found, " ");
  }

  TemporaryDirectory directory = must(TemporaryDirectory::create());
  LocalStorage local{directory.path()};
  std::string first = std::string(64, 'a');
  std::string second = std::string(64, 'b');
};

TEST_F(Scopes, ShareThisMachinesOwnResultsExceptWithAPrivateScope) {
  ScopedStorage(local, "").put(Section::entries, first, "x").value();
  EXPECT_EQ(readers_of(first), "any local untrusted:1 untrusted:2");
  EXPECT_EQ(local.get(Section::entries, first).value(), "x");
}

TEST_F(Scopes, KeepPrivateAndUntrustedResultsApart) {
  ScopedStorage(local, "private:v1").put(Section::entries, first, "x").value();
  ScopedStorage(local, "untrusted:1").put(Section::entries, second, "x").value();
  EXPECT_EQ(readers_of(first), "private:v1");
  EXPECT_EQ(readers_of(second), "untrusted:1");
}

TEST_F(Scopes, TreatWhatIsMadeFromADownloadAsADownload) {
  ScopedStorage downloader(local, "");
  downloader.note_download();
  downloader.put(Section::phases, first, "ptx").value();

  ScopedStorage later(local, "");
  EXPECT_EQ(later.get(Section::phases, first).value(), "ptx");
  later.put(Section::entries, second, "object").value();
  EXPECT_EQ(readers_of(second), "any untrusted:1 untrusted:2");
  later.remove(Section::entries, second).value();
  EXPECT_EQ(readers_of(second), "");
}

TEST_F(Scopes, RefuseABundleWhoseKeyIsAPath) {
  using Items = std::vector<std::pair<StorageAddress, std::string>>;
  EXPECT_FALSE(import_bundle(
      codec::encode(Items{{{Section::entries, first}, "x"}, {{Section::notes, "../x"}, "x"}}), local));
  EXPECT_FALSE(import_bundle(codec::encode(Items{{{Section::sources, first}, "x"}}), local));
  EXPECT_THAT(must(list_directory(directory.path())), testing::IsEmpty());
}

RC_GTEST_FIXTURE_PROP(Scopes, ImportABundleOnlyWhole, (const std::string& value, size_t cut)) {
  local.put(Section::phases, first, value).value();
  const auto bundle = make_bundle(local, {{Section::phases, first}, {Section::notes, second}});
  ScopedStorage target(local, "private:v1");
  RC_ASSERT(!import_bundle(bundle.substr(0, cut % bundle.size()), target));
  RC_ASSERT(import_bundle(bundle, target));
  RC_ASSERT(target.get(Section::phases, first).value().value() == value);
}

RC_GTEST_PROP(HelperRequests, AreParsedOnlyWholeAndInThisVersion, (const std::string& bundle, size_t cut)) {
  const auto body = codec::encode(HelperRequest(UploadBundle{"key", bundle}));
  const auto bytes = std::string(helper_protocol) + body;
  RC_ASSERT(std::get<UploadBundle>(parse_helper_request(bytes).value()).bundle == bundle);
  RC_ASSERT(!parse_helper_request(bytes.substr(0, cut % bytes.size())));
  RC_ASSERT(!parse_helper_request("wheelmill helper 0\n" + body));
}

}  // namespace
}  // namespace wheelmill::compile
