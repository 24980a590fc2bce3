#include "deviceRTL/ExactSum.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <vector>

using namespace ferry;

namespace {

template <class T> class ExactSum : public testing::Test {
protected:
  using Limits = std::numeric_limits<T>;
  using Words = std::array<uint32_t, exact::Digits<T> + 1>;

  static Words wordsOf(const std::vector<T> &Terms) {
    Words All{};
    auto AddTo = [&](uint32_t Place, uint32_t Part) {
      EXPECT_LT(Place, exact::Digits<T>);
      return std::exchange(All.at(Place), All.at(Place) + Part);
    };
    for (const T Each : Terms) {
      exact::add(AddTo, exact::termOf(Each));
      All.back() |= exact::termOf(Each).Oddity;
    }
    return All;
  }

  static T sum(const std::vector<T> &Terms) {
    auto Read = [All = wordsOf(Terms)](uint32_t Place) { return All.at(Place); };
    return exact::round<T>(Read);
  }

  T anyFinite() {
    const T Drawn = std::bit_cast<T>(typename exact::Format<T>::Bits(Random()));
    return std::isfinite(Drawn) ? Drawn : Limits::denorm_min();
  }

  std::mt19937_64 Random{testing::UnitTest::GetInstance()->random_seed() + 1U};
};
using Types = testing::Types<float, double>;
TYPED_TEST_SUITE(ExactSum, Types);

TYPED_TEST(ExactSum, OneNumberComesBackAsItIs) {
  using Limits = TestFixture::Limits;
  std::vector<TypeParam> All{0, 1, Limits::max(), Limits::min(), Limits::denorm_min()};
  std::generate_n(std::back_inserter(All), 20000, [&] { return this->anyFinite(); });
  for (const TypeParam Each : All) {
    ASSERT_EQ(this->sum({Each}), Each);
    ASSERT_EQ(this->sum({-Each}), -Each);
  }
}

TYPED_TEST(ExactSum, NeitherOrderNorCancellationLeavesATrace) {
  for (int Round = 0; Round < 100; ++Round) {
    const TypeParam Left = this->anyFinite();
    std::vector<TypeParam> Terms{Left};
    for (int Pair = 0; Pair < 300; ++Pair) {
      Terms.push_back(this->anyFinite());
      Terms.push_back(-Terms.back());
    }
    std::ranges::shuffle(Terms, this->Random);
    ASSERT_EQ(this->wordsOf(Terms), this->wordsOf({Left}));
  }
}

TYPED_TEST(ExactSum, RoundsWithinTwoUnitsOfTheLastPlace) {
  for (int Round = 0; Round < 20000; ++Round) {
    const TypeParam First = this->anyFinite() / 4;
    const auto Second = TypeParam(First * std::uniform_real_distribution(-2.0, 2.0)(this->Random));
    ASSERT_NEAR(this->sum({First, Second}), First + Second,
                2 * TestFixture::Limits::epsilon() * std::abs(First + Second));
  }
}

TYPED_TEST(ExactSum, CarriesThroughManyAdditions) {
  const TypeParam AllOnes = 2 - TestFixture::Limits::epsilon();
  for (int Power = 0; Power < 32; ++Power)
    EXPECT_EQ(this->sum(std::vector(1 << 14, std::ldexp(-AllOnes, Power))),
              std::ldexp(-AllOnes, Power + 14));
}

TYPED_TEST(ExactSum, OnlyTheTotalOverflows) {
  const TypeParam Most = TestFixture::Limits::max(), Endless = TestFixture::Limits::infinity();
  EXPECT_EQ(this->sum({Most, Most, -Most}), Most);
  EXPECT_EQ(this->sum({-Most, -Most}), -Endless);
  EXPECT_EQ(this->sum({Endless, -Most, Endless}), Endless);
  EXPECT_EQ(this->sum({1, -Endless}), -Endless);
  EXPECT_TRUE(std::isnan(this->sum({Endless, 1, -Endless})));
  EXPECT_TRUE(std::isnan(this->sum({1, TestFixture::Limits::quiet_NaN()})));
}

} // namespace
