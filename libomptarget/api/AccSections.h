/// \file
/// The items of OpenACC's data clauses, as ranges of the host's memory.
#ifndef FERRY_LIBOMPTARGET_API_ACCSECTIONS_H
#define FERRY_LIBOMPTARGET_API_ACCSECTIONS_H

#include "abi/OpenAccAbi.h"
#include "libomptarget/device/HostRange.h"

#include <cstdarg>
#include <vector>

namespace ferry::acc {

struct Section {
  struct Part {
    enum Role : uint8_t {
      Data,
      Span, ///< Storage for the parts that follow, with the gaps between them.
      Table ///< Pointers to rows.
    };
    Role Holds;
    void *Base;
    HostRange Range;
    void **Row = nullptr; ///< The entry of a table that leads to Base.
  };

  const char *Name;
  int Flags; ///< abi::AccItemFlags
  void **Pointer = nullptr;
  void *Struct = nullptr;
  std::vector<Part> Parts; ///< None if it is empty or behind a null pointer.

  bool has(int AnyOf) const { return (Flags & AnyOf) != 0; }
};

using Sections = std::vector<Section>;

Sections oneRange(const char *Name, void *Host, size_t Bytes, int Flags);
/// Reads the items of abi/OpenAccAbi.h. Members of one struct get a span, so that they share
/// storage.
Sections readSections(const char *Site, int Count, va_list Arguments);
std::vector<HostRange> rangesOf(const Sections &All);
/// Whether moving them takes little longer than handing that to another thread.
bool isBrief(const Sections &All);

} // namespace ferry::acc

#endif // FERRY_LIBOMPTARGET_API_ACCSECTIONS_H
