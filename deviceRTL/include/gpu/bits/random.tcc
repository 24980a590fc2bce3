// libstdc++ turns an engine's integers into a real number by way of long double, which GPUs lack.
// This gives the same numbers without it.
#if !defined(__NVPTX__) && !defined(__SPIRV__)
#include_next <bits/random.tcc>
#elif !defined(FERRY_RANDOM_TCC)
#define FERRY_RANDOM_TCC

#define generate_canonical __ferry_hosts_generate_canonical
#include_next <bits/random.tcc>
#undef generate_canonical

namespace std {
_GLIBCXX_BEGIN_NAMESPACE_VERSION

// [rand.util.canonical]: as many draws as give the bits, as the digits of a fraction.
template <typename _Real, size_t _Bits, typename _Engine> _Real generate_canonical(_Engine &__draw) {
  const unsigned long long __span = _Engine::max() - _Engine::min();
  const size_t __each = __span == ~0ULL ? 64 : 63 - __builtin_clzll(__span + 1);
  const size_t __digits = numeric_limits<_Real>::digits;
  const size_t __wanted = _Bits < __digits ? _Bits : __digits;
  _Real __total = 0, __weight = 1;
  size_t __got = 0;
  do {
    __total += _Real(__draw() - _Engine::min()) * __weight;
    __weight = _Real(__weight * (double(__span) + 1));
  } while ((__got += __each) < __wanted);
  const _Real __fraction = __total / __weight;
  return __fraction < 1 ? __fraction : 1 - numeric_limits<_Real>::epsilon() / 2;
}

_GLIBCXX_END_NAMESPACE_VERSION
} // namespace std
#endif
