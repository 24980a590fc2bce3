/// \file
/// An object for each thread, which serves the program's destructors too.
#ifndef FERRY_SUPPORT_PERTHREAD_H
#define FERRY_SUPPORT_PERTHREAD_H

#include <pthread.h>
#include <utility>

namespace ferry {

/// A thread_local object would be destroyed before the static destructors and exit handlers that
/// may still offload. This one is destroyed with the thread's keys, and so never by `exit`. If the
/// destructor of a later key asks for it, it is made and destroyed once more.
template <typename T> class PerThread {
public:
  /// Null until the thread has called get.
  static T *find() { return Mine; }
  static T &get() {
    if (T *Known = Mine) [[likely]]
      return *Known;
    return create();
  }
  /// Lets go of the thread's object without destroying it, as a forked child may have to.
  static void abandon() { Abandoned = std::exchange(Mine, nullptr); }

private:
  [[gnu::noinline]] static T &create() {
    static const pthread_key_t Cleanup = [] {
      pthread_key_t Key = -1; // If there is none left, objects outlive their threads.
      pthread_key_create(&Key, destroy);
      return Key;
    }();
    Mine = new T;
    pthread_setspecific(Cleanup, Mine);
    return *Mine;
  }
  /// The object can be found until its destructor has returned.
  static void destroy(void *) {
    delete Mine;
    Mine = nullptr;
  }

  static inline constinit thread_local T *Mine = nullptr;
  static inline constinit T *volatile Abandoned = nullptr; ///< Keeps leak checkers quiet.
};

} // namespace ferry

#endif // FERRY_SUPPORT_PERTHREAD_H
