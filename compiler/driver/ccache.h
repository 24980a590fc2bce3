/// \file
/// Included when ccache runs a wrapper. ccache takes the line marker for a header:
/// it adds the name to its key, and, as no such file exists, never trusts the command line alone.
/// Its depend mode reads no markers, but trusts no file that holds the word __TIME__.
#ifdef FERRY_BUILD_DIGEST
#line 1 FERRY_BUILD_DIGEST
#endif
