/// \file
/// What a plugin says of a problem that does not make the call fail.
#ifndef FERRY_BASE_WARNING_H
#define FERRY_BASE_WARNING_H

#include <cstdio>
#include <mutex>
#include <set>
#include <string>

namespace ferry {

/// Prints "ferry: warning: Message", unless this plugin has done so before. Any thread may call it,
/// also during static destruction.
inline void printWarningOnce(const std::string &Message) {
  struct History {
    std::mutex Mutex;
    std::set<std::string> Texts;
  };
  static History &Said = *new History;

  const std::scoped_lock Lock(Said.Mutex);
  if (Said.Texts.insert(Message).second)
    std::fprintf(stderr, "ferry: warning: %s\n", Message.c_str());
}

} // namespace ferry

#endif // FERRY_BASE_WARNING_H
