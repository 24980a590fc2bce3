#include "compiler/acc/Dependence.h"

#include "compiler/acc/Callees.h"

using namespace clang;

namespace ferry::acc {
namespace {

bool isBehindRows(const Access &Each) {
  const Access::Step *First = Each.subscript();
  return First && std::any_of(First + 1, Each.Steps.end(), [](const Access::Step &Step) {
           return Step.Follows && !Step.Of->getType().isRestrictQualified();
         });
}

bool isRestricted(const Access &Each) {
  const auto Steps = llvm::reverse(Each.Steps);
  const auto Last = llvm::find_if(Steps, std::mem_fn(&Access::Step::Follows));
  return Last != Steps.end() && Last->Of->getType().isRestrictQualified();
}

class Tester {
public:
  Tester(const Stmt &Whole, const ForStmt &Loop, const LoopForm &Form, const Team &Around)
      : In(Around.In), Around(Around), Whole(Whole), Loop(Loop), Form(Form), Used(&Whole, In),
        InLoop(Used, In, [this](const Expr *Value) { return isOnHost(Value); }),
        InKernel(Around.Used, In, [this](const Expr *Value) { return isOnHost(Value); }) {
    if (const auto *Construct = dyn_cast<OpenACCConstructStmt>(&Whole))
      for (const Reduction &Each : Directive(*Construct, In).Reductions)
        Reduced.insert(Each.Root);
  }

  std::string findObstacle() {
    if (Uses(Loop.getBody(), In).Jumps)
      return "it may be left early";
    if (!Used.leavesAlone(Form.Bound, In) || (Form.Step && !Used.leavesAlone(Form.Step, In)))
      return "its bound may change";
    for (const Expr *Call : Used.Calls)
      if (!isPure(*Call, In))
        return "'" + In.text(Call) + "' may have effects";
    for (const VarDecl *Each : Used.Outer)
      if (std::string Why = isScalar(*Each) && Used.changes(Each) ? testScalar(*Each) : "";
          !Why.empty())
        return Why;
    return testMemory();
  }

  Conditions AtLaunch;

private:
  bool isOnHost(const Expr *Value) const {
    return Around.Used.leavesAlone(Value, In) &&
           llvm::none_of(Uses(Value, In).Accesses, [&](const Access &Each) {
             return Around.Shared.contains(Each.Root) || Each.subscript();
           });
  }

  std::string testScalar(const VarDecl &Scalar) const {
    const std::string Name = "'" + Scalar.getNameAsString() + "'";
    if (Reduced.contains(&Scalar) || (&Scalar == Form.Counter && &Whole != &Loop) ||
        !Used.any(&Scalar, std::not_fn(&Access::IsAtomic)) ||
        !findReduction(&Loop, Scalar, In).empty())
      return "";
    if (&Scalar != Form.Counter && readsEarlierValue(Loop.getBody(), Scalar, In))
      return Name + " may carry a value from one iteration to the next";
    return Around.outlives(Scalar, Whole) ? "the last value of " + Name + " may be used after it"
                                          : "";
  }

  bool isKnown(const Access &Each) const {
    if (!Each.Root && !Each.IsOfThis)
      return false;
    if (Each.How == Mode::Escape || (Each.Root && Used.Locals.contains(Each.Root)))
      return false;
    // The pointers on the way must stay as they are.
    const std::string Key = Each.key();
    return !Used.any(Each.Root, [&](const Access &Other) {
      return Other.writes() && Other.key() != Key && Key.starts_with(Other.key());
    });
  }

  bool isSharedMemory(const Access &Each) const {
    if (Each.Root && Reduced.contains(Each.Root))
      return false;
    if (!Each.Root || Each.follows())
      return !Each.Steps.empty();
    if (Used.Locals.contains(Each.Root))
      return !Each.Root->hasLocalStorage() || Each.Root->getType()->isReferenceType();
    return !isScalar(*Each.Root);
  }

  std::string testMemory() {
    std::vector<const Access *> All;
    for (const Access &Each : Used.Accesses)
      if (isSharedMemory(Each))
        All.push_back(&Each);
    for (const Access *Write : All)
      for (const Access *Other : All) {
        if (!Write->writes() || (Write->IsAtomic && Other->IsAtomic))
          continue;
        const std::string Written = "'" + In.text(Write->Place) + "'";
        const std::string Second = "'" + In.text(Other->Place) + "'";
        if (!isKnown(*Write) || !isKnown(*Other))
          return "it is not known where " + (isKnown(*Write) ? Second : Written) + " lies";
        if (isBehindRows(*Write) || isBehindRows(*Other))
          return "the rows of " + (isBehindRows(*Write) ? Written : Second) +
                 " may overlap other data";
        if (Write->key() != Other->key() && !areApart(*Write, *Other))
          return (llvm::Twine(Written) + " may overlap " + Second).str();
        if (Write->key() == Other->key() && !differByIteration(*Write, *Other))
          return Written + " may be " + (Written == Second ? "the same" : Second) +
                 " in another iteration";
      }
    return "";
  }

  /// Adds to Needs, or returns false if the host cannot tell or it is not so.
  static bool requirePositive(const Polynomial &Value, Conditions &Needs) {
    if (const std::optional<int64_t> Known = Value.constant())
      return *Known > 0;
    Needs.insert(Value.text() + " > 0");
    return !Value.isHidden();
  }

  /// Whether two subscripts differ whenever the iterations do.
  bool differ(const Expr *One, const Access &OfOne, const Expr *Other, const Access &OfOther,
              Conditions &Needs) const {
    const auto Left = InLoop.read(One, OfOne.Loops), Right = InLoop.read(Other, OfOther.Loops);
    if (!Left || !Right)
      return false;
    const auto First = InLoop.range(*Left, OfOne.Loops, 1),
               Second = InLoop.range(*Right, OfOther.Loops, 1);
    if (!First || !Second)
      return false;
    const std::string Counter = Subscripts::variableFor(*Form.Counter);
    const std::optional<Polynomial> Factor = First->Least.factorOf(Counter);
    if (!Factor ||
        llvm::any_of(std::array{&First->Most, &Second->Least, &Second->Most},
                     [&](const Polynomial *End) { return End->factorOf(Counter) != Factor; }))
      return false;
    Needs = First->Signs;
    Needs.insert(Second->Signs.begin(), Second->Signs.end());
    const Polynomial Above = First->Most - Second->Least, Below = Second->Most - First->Least;
    if (*Factor == Polynomial(0))
      return Above.constant().value_or(0) < 0 || Below.constant().value_or(0) < 0;
    const Polynomial Stride = *Factor * (Factor->looksNegative() ? -1 : 1) *
                              std::abs(constantOf(Form.Step, In).value_or(1));
    return requirePositive(Stride - Above, Needs) && requirePositive(Stride - Below, Needs);
  }

  bool differByIteration(const Access &One, const Access &Other) {
    std::optional<Conditions> Best;
    for (const auto &[Left, Right] : llvm::zip(One.Steps, Other.Steps)) {
      if (Left.Member != Right.Member)
        return !Left.Of->getType()->isUnionType();
      Conditions Needs;
      if (!Left.Member && differ(Left.Index, One, Right.Index, Other, Needs) &&
          (!Best || Needs.size() < Best->size()))
        Best = Needs;
    }
    if (Best)
      AtLaunch.insert(Best->begin(), Best->end());
    return Best.has_value();
  }

  /// The address that the first subscript counts from, or nothing if the host cannot have it.
  std::string startOf(const Access &Each) const {
    const Access::Step *First = Each.subscript();
    const Expr *Object = First ? First->Of : Each.Place;
    const bool IsPointer = First && First->Follows;
    if (Around.Used.Locals.contains(Each.Root) ||
        (IsPointer && !Around.Used.leavesAlone(Object, In)))
      return "";
    return (First ? "(" : "__builtin_addressof(") + In.text(Object) + ")";
  }

  /// Of all that the kernel reaches by the same way, so that its loops need the same conditions.
  std::vector<Range> extentsLike(const Access &Sample) const {
    std::vector<Range> All;
    for (const Access &Each : Around.Used.Accesses) {
      if (Each.Root != Sample.Root || Each.key() != Sample.key())
        continue;
      std::optional<Range> Found = InKernel.extent(Each);
      if (!Found)
        return {};
      merge(All, *Found);
    }
    return All;
  }

  bool areApart(const Access &One, const Access &Other) {
    const std::string Key = One.key(), OtherKey = Other.key();
    if (Key > OtherKey)
      return areApart(Other, One);
    const auto IsVariable = [](const Access &Each) {
      return !Each.follows() && !Each.Root->getType()->isReferenceType();
    };
    const auto IsMember = [](const Access &Each) {
      return llvm::none_of(llvm::drop_begin(Each.Steps, !Each.Steps.empty()),
                           std::mem_fn(&Access::Step::Follows));
    };
    if (One.Root == Other.Root && IsMember(One) && IsMember(Other))
      return !OtherKey.starts_with(Key) &&
             llvm::all_of(One.Steps,
                          [&](const Access::Step &Each) {
                            return !Each.Member ||
                                   !cast<RecordDecl>(Each.Member->getDeclContext())->isUnion();
                          }) &&
             One.Steps[0].Member && Other.Steps[0].Member;
    if ((IsVariable(One) && IsVariable(Other)) || isRestricted(One) || isRestricted(Other) ||
        !Compared.emplace(Key, OtherKey).second)
      return true;
    const std::string Left = startOf(One), Right = startOf(Other);
    const bool IsOnDevice = Around.DevicePointers.contains(One.Root);
    if (Left.empty() || Right.empty() || IsOnDevice != Around.DevicePointers.contains(Other.Root))
      return false;
    const std::vector<Range> Lefts = extentsLike(One), Rights = extentsLike(Other);
    if (Lefts.empty() || Rights.empty()) {
      AtLaunch.insert("__ferry_acc_apart(" + std::min(Left, Right) + ", " + std::max(Left, Right) +
                      ")");
      return !IsOnDevice;
    }
    const auto Before = [](const std::string &Start, const Range &First, const std::string &Next,
                           const Range &Second) {
      return "(unsigned long)(" + Start + " + " + First.Most.text() + " + 1) <= (unsigned long)(" +
             Next + " + " + Second.Least.text() + ")";
    };
    for (const Range &First : Lefts)
      for (const Range &Second : Rights) {
        const auto [Lower, Upper] =
            std::minmax({Before(Left, First, Right, Second), Before(Right, Second, Left, First)});
        AtLaunch.insert((llvm::Twine(Lower) + " || " + Upper).str());
        AtLaunch.insert(First.Signs.begin(), First.Signs.end());
        AtLaunch.insert(Second.Signs.begin(), Second.Signs.end());
      }
    return true;
  }

  const Unit &In;
  const Team &Around;
  const Stmt &Whole;
  const ForStmt &Loop;
  const LoopForm &Form;
  const Uses Used;
  const Subscripts InLoop, InKernel;
  llvm::DenseSet<const VarDecl *> Reduced;
  std::set<std::pair<std::string, std::string>> Compared;
};

} // namespace

Independence testIndependence(const Stmt &Whole, const Stmt &Loop, const Team &Around) {
  const std::optional<LoopForm> Form = LoopForm::of(Loop, Around.In);
  if (!Form || !Form->Counter->getType()->isIntegerType())
    return {"it does not count with an integer"};
  Tester Test(Whole, cast<ForStmt>(Loop), *Form, Around);
  const std::string Obstacle = Test.findObstacle();
  return {Obstacle, Obstacle.empty() ? Test.AtLaunch : Conditions()};
}

} // namespace ferry::acc
