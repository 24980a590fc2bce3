/// \file
/// Tells the stream of events what a construct does with its items. Planning takes notes under the
/// table's lock, and they are reported once it is released. Call these only if trace::isOn.
#ifndef FERRY_MAPPING_JOURNAL_H
#define FERRY_MAPPING_JOURNAL_H

#include "libomptarget/mapping/Planning.h"

namespace ferry {

/// Null if Name, which is as for describeItem, says nothing.
const trace::Label *labelOf(const char *Name);

/// These need the table's lock as a writer. The first precedes the item's addPiece.
void noteMove(Transfer &Into, const Use &Used, const MapItem &Item);
void noteNewEntries(Construct &Work);
void noteDyingEntries(Plan &Steps);
/// Needs the lock as a reader.
void noteItems(Construct &Work);

/// These take the table's lock themselves, if they need it.
void reportArguments(Construct &Work);
/// Reports the items of a region that has borrowed them, and so has planned nothing.
void reportLoan(const MappingTable &Table, Construct &Work);
void reportTable(const MappingTable &Table, ReaderSlot &Slot);

/// Report what has been noted, and forget it.
void reportItems(Plan &Steps);
void reportEntries(Plan &Steps, trace::Kind What, Device &Target, trace::Interval OnHost);
/// Copy moves the data, but for the range that the kernel carries.
llvm::Error reportMoves(Transfer &Work, trace::Kind What, Queue &Through, uintptr_t CarriedBegin,
                        uintptr_t CarriedEnd, llvm::function_ref<llvm::Error()> Copy);

} // namespace ferry

#endif // FERRY_MAPPING_JOURNAL_H
