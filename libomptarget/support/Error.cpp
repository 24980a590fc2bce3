#include "libomptarget/support/Error.h"

#include <array>
#include <cmath>

namespace ferry {
namespace {

class KindedError : public llvm::ErrorInfo<KindedError> {
public:
  static char ID;

  KindedError(ErrorKind Kind, std::string Message) : Kind(Kind), Message(std::move(Message)) {}

  ErrorKind kind() const { return Kind; }
  void log(llvm::raw_ostream &Out) const override { Out << Message; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

private:
  ErrorKind Kind;
  std::string Message;
};

char KindedError::ID;

class FinalError : public llvm::ErrorInfo<FinalError, KindedError> {
public:
  static char ID;

  using ErrorInfo::ErrorInfo;
};

char FinalError::ID;

/// The kind of a failure, which is left as it was. Errors from elsewhere count as Failed.
ErrorKind kindOf(llvm::Error &Err) {
  ErrorKind Kind = ErrorKind::Failed;
  Err = llvm::handleErrors(std::move(Err), [&](std::unique_ptr<KindedError> Payload) {
    Kind = Payload->kind();
    return llvm::Error(std::move(Payload));
  });
  return Kind;
}

} // namespace

llvm::Error makeError(const llvm::Twine &Message) { return makeError(ErrorKind::Failed, Message); }

llvm::Error makeError(ErrorKind Kind, const llvm::Twine &Message) {
  return llvm::make_error<KindedError>(Kind, Message.str());
}

llvm::Error makeFinalError(ErrorKind Kind, const llvm::Twine &Message) {
  return llvm::make_error<FinalError>(Kind, Message.str());
}

bool hasKind(llvm::Error &Err, ErrorKind Kind) { return Err && kindOf(Err) == Kind; }

llvm::Error withContext(llvm::Error Err, const llvm::Twine &Context) {
  if (!Err || Err.isA<FinalError>())
    return Err;
  const ErrorKind Kind = kindOf(Err);
  return makeError(Kind, Context + ": " + llvm::toString(std::move(Err)));
}

std::string formatBytes(uint64_t Bytes) {
  if (Bytes < 1024)
    return std::to_string(Bytes) + (Bytes == 1 ? " byte" : " bytes");

  static constexpr std::array Units = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double Value = static_cast<double>(Bytes) / 1024;
  size_t Unit = 0;
  for (; Value >= 1024; ++Unit)
    Value /= 1024;
  const auto Tenths = static_cast<uint64_t>(std::lround(Value * 10));
  std::string Text = std::to_string(Tenths / 10);
  if (Tenths % 10 != 0)
    Text += "." + std::to_string(Tenths % 10);
  return Text + " " + Units[Unit];
}

} // namespace ferry
