/// \file
/// Relaxed atomic operations. Order comes from the architecture's fences.
#ifndef FERRY_DEVICERTL_ATOMIC_H
#define FERRY_DEVICERTL_ATOMIC_H

namespace ferry::atomic {

template <class T> T load(const T &Word) { return __atomic_load_n(&Word, __ATOMIC_RELAXED); }
template <class T> void store(T &Word, T Value) {
  __atomic_store_n(&Word, Value, __ATOMIC_RELAXED);
}

// These return the old value.
template <class T> T add(T &Word, T Value) {
  return __atomic_fetch_add(&Word, Value, __ATOMIC_RELAXED);
}
template <class T> T subtract(T &Word, T Value) { return add(Word, T(0) - Value); }
template <class T> T setBits(T &Word, T Bits) {
  return __atomic_fetch_or(&Word, Bits, __ATOMIC_RELAXED);
}
template <class T> T clearBits(T &Word, T Bits) {
  return __atomic_fetch_and(&Word, ~Bits, __ATOMIC_RELAXED);
}
template <class T> T exchange(T &Word, T Value) {
  return __atomic_exchange_n(&Word, Value, __ATOMIC_RELAXED);
}

/// Stores Value if Word holds Expected, and says whether it did.
template <class T> bool replace(T &Word, T Expected, T Value) {
  return __atomic_compare_exchange_n(&Word, &Expected, Value, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

} // namespace ferry::atomic

#endif // FERRY_DEVICERTL_ATOMIC_H
