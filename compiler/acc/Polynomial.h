/// \file
/// Integer polynomials, whose variables are pieces of source text.
#ifndef FERRY_COMPILER_ACC_POLYNOMIAL_H
#define FERRY_COMPILER_ACC_POLYNOMIAL_H

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferry::acc {

class Polynomial {
public:
  /// Begins a variable that the host cannot evaluate.
  static constexpr char Hidden = '#';

  Polynomial(int64_t Value = 0) { add({}, Value); }
  explicit Polynomial(const std::string &Variable) { add({Variable}, 1); }

  friend Polynomial operator+(Polynomial Left, const Polynomial &Right);
  friend Polynomial operator*(const Polynomial &Left, const Polynomial &Right);
  friend Polynomial operator-(const Polynomial &Left, const Polynomial &Right) {
    return Left + Right * -1;
  }
  bool operator==(const Polynomial &) const = default;

  std::optional<int64_t> constant() const;
  /// Goes by one term, which has a variable if any has.
  bool looksNegative() const;
  /// The factor of Variable, if this is linear in it.
  std::optional<Polynomial> factorOf(const std::string &Variable) const;
  bool isHidden() const;
  /// An expression of type long.
  std::string text() const;

private:
  void add(std::vector<std::string> Variables, int64_t Factor);

  std::map<std::vector<std::string>, int64_t> Terms;
};

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_POLYNOMIAL_H
