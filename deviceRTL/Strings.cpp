/// \file
/// The functions of <string.h> that need no locale and keep no state.
#include <stddef.h>
#include <stdint.h>

extern "C" {

// These are called only under -fno-builtin.
void *memcpy(void *To, const void *From, size_t Bytes) { return __builtin_memcpy(To, From, Bytes); }
void *memmove(void *To, const void *From, size_t Bytes) {
  return __builtin_memmove(To, From, Bytes);
}
void *memset(void *To, int Byte, size_t Bytes) { return __builtin_memset(To, Byte, Bytes); }

int memcmp(const void *First, const void *Second, size_t Bytes) {
  const auto *A = static_cast<const uint8_t *>(First), *B = static_cast<const uint8_t *>(Second);
  for (size_t I = 0; I < Bytes; ++I)
    if (A[I] != B[I])
      return A[I] - B[I];
  return 0;
}

const void *memchr(const void *Memory, int Wanted, size_t Bytes) {
  for (const auto *Byte = static_cast<const uint8_t *>(Memory); Bytes; ++Byte, --Bytes)
    if (*Byte == static_cast<uint8_t>(Wanted))
      return Byte;
  return nullptr;
}

size_t strnlen(const char *Text, size_t Most) {
  size_t Length = 0;
  while (Length != Most && Text[Length])
    ++Length;
  return Length;
}

size_t strlen(const char *Text) { return strnlen(Text, SIZE_MAX); }

int strncmp(const char *First, const char *Second, size_t Most) {
  for (size_t I = 0; I < Most; ++I)
    if (First[I] != Second[I] || !First[I])
      return static_cast<uint8_t>(First[I]) - static_cast<uint8_t>(Second[I]);
  return 0;
}

int strcmp(const char *First, const char *Second) { return strncmp(First, Second, SIZE_MAX); }

char *strncpy(char *To, const char *From, size_t Bytes) {
  for (size_t I = 0; I < Bytes; ++I)
    To[I] = *From ? *From++ : '\0';
  return To;
}

char *strcpy(char *To, const char *From) { return strncpy(To, From, strlen(From) + 1); }

char *strncat(char *To, const char *From, size_t Most) {
  const size_t Length = strnlen(From, Most);
  strncpy(To + strlen(To), From, Length)[Length] = '\0';
  return To;
}

char *strcat(char *To, const char *From) { return strncat(To, From, SIZE_MAX); }

const char *strchr(const char *Text, int Wanted) {
  for (; *Text != static_cast<char>(Wanted); ++Text)
    if (!*Text)
      return nullptr;
  return Text;
}

const char *strrchr(const char *Text, int Wanted) {
  for (size_t End = strlen(Text) + 1; End; --End)
    if (Text[End - 1] == static_cast<char>(Wanted))
      return Text + End - 1;
  return nullptr;
}

const char *strstr(const char *Text, const char *Wanted) {
  for (const size_t Length = strlen(Wanted); strncmp(Text, Wanted, Length) != 0; ++Text)
    if (!*Text)
      return nullptr;
  return Text;
}

size_t strspn(const char *Text, const char *Accepted) {
  size_t Length = 0;
  while (Text[Length] && strchr(Accepted, Text[Length]))
    ++Length;
  return Length;
}

size_t strcspn(const char *Text, const char *Rejected) {
  size_t Length = 0;
  while (!strchr(Rejected, Text[Length]))
    ++Length;
  return Length;
}

const char *strpbrk(const char *Text, const char *Wanted) {
  Text += strcspn(Text, Wanted);
  return *Text ? Text : nullptr;
}

} // extern "C"
