#include "compiler/acc/Polynomial.h"

#include <algorithm>

namespace ferry::acc {

void Polynomial::add(std::vector<std::string> Variables, int64_t Factor) {
  std::ranges::sort(Variables);
  Terms[Variables] += Factor;
  if (Terms[Variables] == 0)
    Terms.erase(Variables);
}

Polynomial operator+(Polynomial Left, const Polynomial &Right) {
  for (const auto &[Variables, Factor] : Right.Terms)
    Left.add(Variables, Factor);
  return Left;
}

Polynomial operator*(const Polynomial &Left, const Polynomial &Right) {
  Polynomial Product;
  for (const auto &[Variables, Factor] : Left.Terms)
    for (const auto &[Others, OtherFactor] : Right.Terms) {
      std::vector<std::string> All = Variables;
      All.insert(All.end(), Others.begin(), Others.end());
      Product.add(All, Factor * OtherFactor);
    }
  return Product;
}

std::optional<int64_t> Polynomial::constant() const {
  if (Terms.empty())
    return 0;
  return Terms.rbegin()->first.empty() ? std::optional(Terms.begin()->second) : std::nullopt;
}

bool Polynomial::looksNegative() const { return !Terms.empty() && Terms.rbegin()->second < 0; }

std::optional<Polynomial> Polynomial::factorOf(const std::string &Variable) const {
  Polynomial Found;
  for (const auto &[Variables, Factor] : Terms) {
    std::vector<std::string> Others = Variables;
    const size_t Power = std::erase(Others, Variable);
    if (Power > 1)
      return std::nullopt;
    if (Power == 1)
      Found.add(Others, Factor);
  }
  return Found;
}

bool Polynomial::isHidden() const {
  return std::ranges::any_of(Terms, [](const auto &Term) {
    return std::ranges::any_of(Term.first,
                               [](const std::string &Each) { return Each.front() == Hidden; });
  });
}

std::string Polynomial::text() const {
  std::string Text = "(0L";
  for (const auto &[Variables, Factor] : Terms) {
    Text += " + " + std::to_string(Factor) + "L";
    for (const std::string &Each : Variables)
      Text += " * (long)(" + Each + ")";
  }
  return Text + ")";
}

} // namespace ferry::acc
