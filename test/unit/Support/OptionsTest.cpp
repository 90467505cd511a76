//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Tests of the option string.
//===----------------------------------------------------------------------===//

#include "tandem/Support/Options.h"
#include "gtest/gtest.h"

using namespace tandem;

static std::string layered(std::initializer_list<const char *> Sources) {
  Options Result;
  for (const char *Text : Sources)
    if (llvm::Error E = Result.apply(Text))
      return llvm::toString(std::move(E));
  return Result.str();
}

TEST(Options, Defaults) { EXPECT_EQ(layered({""}), "pair=on,wmma=auto"); }

TEST(Options, LaterSourcesOverrideByKey) {
  EXPECT_EQ(layered({"wave=64, pair=safe", "wave=keep,wmma=dot,"}),
            "wave=keep,pair=safe,wmma=dot");
}

TEST(Options, OffWinsWithinItsString) {
  EXPECT_EQ(layered({"off,pair=on"}), "off");
  EXPECT_EQ(layered({"wave=64", "off"}), "off");
}

TEST(Options, ALaterSourceSwitchesOnWhatItNames) {
  EXPECT_EQ(layered({"off", "wave=keep"}), "off");
  EXPECT_EQ(layered({"off", "pair=on"}),
            "wave=keep,pair=on,wmma=keep,memory=off,rewrite=off,search=none");
  EXPECT_EQ(layered({"off", "wave=64"}),
            "wave=64,pair=safe,wmma=keep,memory=off,rewrite=off,search=none");
  EXPECT_EQ(layered({"off", "rewrite=on"}),
            "wave=keep,pair=safe,wmma=keep,memory=off,rewrite=on,search=none");
}

TEST(Options, PairSafeTurnsOffWhatIsNotNamed) {
  Options Chosen;
  ASSERT_FALSE(llvm::errorToBool(Chosen.apply("memory=on,pair=off")));
  EXPECT_TRUE(Chosen.rewrites());
  EXPECT_EQ(Chosen.search(), SearchMode::Quick);
  ASSERT_FALSE(llvm::errorToBool(Chosen.apply("pair=safe")));
  EXPECT_TRUE(Chosen.schedulesMemory());
  EXPECT_FALSE(Chosen.rewrites());
  EXPECT_EQ(Chosen.search(), SearchMode::None);
}

TEST(Options, UnknownOptionListsTheValidOnes) {
  EXPECT_EQ(layered({"wave=16"}),
            "unknown option 'wave=16'; the valid ones are "
            "wave=auto|32|64|keep, pair=on|off|safe, wmma=auto|dot|keep, "
            "memory=on|off, rewrite=on|off, search=none|quick|full, group=N, "
            "dynamic-lds=BYTES and off");
}
