/// \file
/// The calls that Clang makes to multiply and divide complex numbers. Its headers define them only
/// for NVIDIA GPUs, in a file that includes one. Infinite operands give the results of C's annex G.

namespace {

template <class T> struct Pair {
  T Real, Imaginary;

  bool isInfinite() const { return __builtin_isinf(Real) || __builtin_isinf(Imaginary); }
  bool isFinite() const { return __builtin_isfinite(Real) && __builtin_isfinite(Imaginary); }
  bool isLost() const { return __builtin_isnan(Real) && __builtin_isnan(Imaginary); }
  Pair conjugate() const { return {Real, -Imaginary}; }
  Pair operator*(T Factor) const { return {Real * Factor, Imaginary * Factor}; }
  Pair operator*(Pair Other) const {
    return {Real * Other.Real - Imaginary * Other.Imaginary,
            Real * Other.Imaginary + Imaginary * Other.Real};
  }

  /// A finite number that points the same way.
  Pair direction() const {
    auto Reduce = [this](T Part) -> T {
      if (!isInfinite() && !__builtin_isnan(Part))
        return Part;
      return __builtin_elementwise_copysign(T(__builtin_isinf(Part) != 0), Part);
    };
    return {Reduce(Real), Reduce(Imaginary)};
  }
};

template <class T> constexpr T Infinity = __builtin_inff();

template <class T> Pair<T> multiply(Pair<T> X, Pair<T> Y) {
  Pair<T> Product = X * Y;
  if (Product.isLost() && (X.isInfinite() || Y.isInfinite()))
    return X.direction() * Y.direction() * Infinity<T>;
  return Product;
}

/// Smith's method, which squares nothing and so seldom overflows.
template <class T> Pair<T> divideFinite(Pair<T> X, Pair<T> Y) {
  if (__builtin_elementwise_abs(Y.Real) < __builtin_elementwise_abs(Y.Imaginary))
    X = {X.Imaginary, -X.Real}, Y = {Y.Imaginary, -Y.Real};
  T Ratio = Y.Imaginary / Y.Real, Scale = Y.Real + Y.Imaginary * Ratio;
  return {(X.Real + X.Imaginary * Ratio) / Scale, (X.Imaginary - X.Real * Ratio) / Scale};
}

template <class T> Pair<T> divide(Pair<T> X, Pair<T> Y) {
  Pair<T> Quotient = divideFinite(X, Y);
  if (!Quotient.isLost())
    return Quotient;
  if (Y.Real == 0 && Y.Imaginary == 0)
    return X * __builtin_elementwise_copysign(Infinity<T>, Y.Real);
  if (X.isInfinite() && Y.isFinite())
    return X.direction() * Y.conjugate() * Infinity<T>;
  if (X.isFinite() && Y.isInfinite())
    return X * Y.direction().conjugate() * T{0};
  return Quotient;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define FERRY_COMPLEX(T, Name, Operation)                                                          \
  extern "C" _Complex T Name(T A, T B, T C, T D) {                                                 \
    Pair<T> Result = Operation<T>({A, B}, {C, D});                                                 \
    return __builtin_complex(Result.Real, Result.Imaginary);                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_COMPLEX(float, __mulsc3, multiply)
FERRY_COMPLEX(double, __muldc3, multiply)
FERRY_COMPLEX(float, __divsc3, divide)
FERRY_COMPLEX(double, __divdc3, divide)
