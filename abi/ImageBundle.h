/// \file
/// How the device link stores a cubin and its PTX in the one image that Clang embeds for each
/// NVIDIA architecture. Images are told apart by their content, and take one of four forms:
///   a cubin                    --ferry-code=cubin
///   PTX, then a NUL            --ferry-code=ptx
///   a bundle                   --ferry-code=both
///   LLVM bitcode               -fopenmp-target-jit
/// A bundle is a cubin, then PTX and a NUL, then a BundleTrailer; so it is also a valid cubin.
#ifndef FERRY_ABI_IMAGEBUNDLE_H
#define FERRY_ABI_IMAGEBUNDLE_H

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace ferry::abi {

inline constexpr uint32_t BundleVersion = 1;
inline constexpr uint64_t BundleMagic = 0x5854507972726546; // "FerryPTX"

/// A bundle's last bytes, at any alignment. Later versions add fields in front.
struct BundleTrailer {
  uint64_t CubinBytes;
  uint32_t PtxBytes; ///< Counting the NUL.
  uint32_t Version = BundleVersion;
  uint64_t Magic = BundleMagic;
};

struct Bundle {
  std::string_view Cubin;
  std::string_view Ptx; ///< Its last character is the NUL.
};

/// The parts of Image, or nothing if it is not a bundle.
inline std::optional<Bundle> openBundle(std::string_view Image) {
  BundleTrailer Trailer{};
  if (Image.size() < sizeof Trailer)
    return std::nullopt;
  size_t Room = Image.size() - sizeof Trailer;
  std::memcpy(&Trailer, Image.data() + Room, sizeof Trailer);
  if (Trailer.Magic != BundleMagic || Trailer.CubinBytes > Room ||
      Trailer.PtxBytes > Room - Trailer.CubinBytes)
    return std::nullopt;
  return Bundle{Image.substr(0, Trailer.CubinBytes),
                Image.substr(Trailer.CubinBytes, Trailer.PtxBytes)};
}

inline std::string makeBundle(const Bundle &Parts) {
  BundleTrailer Trailer{Parts.Cubin.size(), static_cast<uint32_t>(Parts.Ptx.size())};
  return std::string(Parts.Cubin)
      .append(Parts.Ptx)
      .append(reinterpret_cast<const char *>(&Trailer), sizeof Trailer);
}

} // namespace ferry::abi

#endif // FERRY_ABI_IMAGEBUNDLE_H
