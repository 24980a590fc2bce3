/// \file
/// Which calls of a test's driver or plugin are to fail, and a ledger of how each call ended.
#ifndef FERRY_TEST_FAULTS_FAULTPLAN_H
#define FERRY_TEST_FAULTS_FAULTPLAN_H

#include <cstdlib>
#include <fcntl.h>
#include <mutex>
#include <sstream>
#include <string>
#include <unistd.h>
#include <vector>

namespace ferry::test {

/// Reads a list of NAME:N:CODE, between commas, from a variable. The Nth call of NAME is not made,
/// and returns CODE. With "N+" so do all later calls of NAME, and with "N*" all later calls of any
/// function. N is "1+" if it is left out.
///
/// If the variable with "_LEDGER" added names a file, each call appends a line to it: its name, and
/// "ok", "injected", or "refused" for any other result but 0. Any thread may use a plan.
class FaultPlan {
public:
  FaultPlan(const std::string &Variable, int DefaultCode) {
    const char *Text = std::getenv(Variable.c_str());
    std::istringstream List(Text ? Text : "");
    for (std::string Entry; std::getline(List, Entry, ',');) {
      std::istringstream Fields(Entry);
      std::string Name, Nth = "1+", Code = std::to_string(DefaultCode);
      for (std::string *Field : {&Name, &Nth, &Code})
        std::getline(Fields, *Field, ':');
      Faults.push_back({Name, std::stol(Nth), Nth.back(), std::stoi(Code, nullptr, 0)});
    }
    if (const char *Path = std::getenv((Variable + "_LEDGER").c_str()))
      Ledger = open(Path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  }

  /// The result of Call, or else the planned failure.
  template <typename Function> auto run(std::string_view Name, Function Call) {
    using Result = decltype(Call());
    const int Planned = failureOf(Name);
    const Result Outcome = Planned ? static_cast<Result>(Planned) : Call();
    if (Ledger >= 0)
      enter(std::string(Name) + (Planned ? " injected\n" : Outcome ? " refused\n" : " ok\n"));
    return Outcome;
  }

private:
  struct Fault {
    std::string Name;
    long Countdown;
    char Extent; ///< The last character of N.
    int Code;
  };

  int failureOf(std::string_view Name) {
    if (Faults.empty())
      return 0;
    const std::scoped_lock Lock(Mutex);
    int Code = 0;
    for (Fault &Each : Faults) {
      const bool IsNamed = Each.Name == Name;
      Each.Countdown -= IsNamed;
      const bool IsCovered = Each.Extent == '*' || (IsNamed && Each.Extent == '+');
      if ((IsNamed && Each.Countdown == 0) || (IsCovered && Each.Countdown <= 0))
        Code = Each.Code;
    }
    return Code;
  }

  void enter(const std::string &Line) const {
    if (write(Ledger, Line.data(), Line.size()) != std::ssize(Line))
      std::abort();
  }

  std::mutex Mutex; ///< Guards the countdowns.
  std::vector<Fault> Faults;
  int Ledger = -1;
};

} // namespace ferry::test

#endif // FERRY_TEST_FAULTS_FAULTPLAN_H
