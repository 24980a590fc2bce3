#ifndef FERRY_PROCESS_EXPORT_H
#define FERRY_PROCESS_EXPORT_H

/// Marks a function of the ABI. api/exports.map must match its name too.
#define FERRY_EXPORT extern "C" __attribute__((visibility("default")))

#endif // FERRY_PROCESS_EXPORT_H
