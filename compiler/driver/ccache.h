/// \file
/// Included when ccache has a wrapper preprocess a file. ccache takes the line marker for a header:
/// it adds the name to its key, and, as no such file exists, never trusts the command line alone.
#ifdef FERRY_BUILD_DIGEST
#line 1 FERRY_BUILD_DIGEST
#endif
