//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Moves small private variables that are read at a variable byte into
/// registers, where the rules for look-ups can see them.
///
/// HIP's __byte_perm and other unions of words and bytes leave such variables.
/// LLVM would put them into LDS or scratch memory.
//===----------------------------------------------------------------------===//

#include "tandem/Target/Step.h"
#include "tandem/Target/Values.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace tandem;

namespace tandem {
void promoteByteTables(Step &S);
} // namespace tandem

namespace {
/// A load or a store at `Offset + Index` bytes. Index may be null.
struct Access {
  Instruction *At;
  int64_t Offset = 0;
  /// It may be an entry of the table, whose load is replaced.
  WeakTrackingVH Index = nullptr;
};

struct Table {
  AllocaInst &Variable;
  unsigned Size;
  SmallVector<Access, 16> Accesses = {};
  /// Addresses and lifetime markers, with users after what they use.
  SmallVector<Instruction *, 16> Others = {};

  bool collect(Access Address);
  AllocaInst *rewrite();
};
} // namespace

/// Finds the uses of \p Address, and says whether all can work on a register.
bool Table::collect(Access Address) {
  const DataLayout &Layout = Variable.getDataLayout();
  for (Use &U : Address.At->uses()) {
    Access Next{cast<Instruction>(U.getUser()), Address.Offset, Address.Index};
    if (Next.At->isLifetimeStartOrEnd()) {
      Others.push_back(Next.At);
    } else if (auto *Offsets = dyn_cast<GetElementPtrInst>(Next.At)) {
      unsigned Width = Layout.getIndexTypeSizeInBits(Variable.getType());
      SmallMapVector<Value *, APInt, 4> Indices;
      APInt Offset(Width, 0);
      if (!Offsets->collectOffset(Layout, Width, Indices, Offset))
        return false;
      for (auto &[Index, Stride] : Indices) {
        if (!Stride.isOne() || Next.Index)
          return false;
        Next.Index = Index;
      }
      Next.Offset += Offset.getSExtValue();
      Others.push_back(Offsets);
      if (!collect(Next))
        return false;
    } else {
      bool IsLoad = isa<LoadInst>(Next.At);
      if ((!IsLoad && !(isa<StoreInst>(Next.At) && U.getOperandNo() == 1)) ||
          Next.At->isVolatile() || Next.At->isAtomic())
        return false;
      Type *Accessed = getLoadStoreType(Next.At);
      unsigned Bytes = bytesOf(Accessed);
      if (Next.Index ? !IsLoad || !Accessed->isIntegerTy(8)
                     : !Bytes || Next.Offset < 0 || Next.Offset + Bytes > Size)
        return false;
      Accesses.push_back(Next);
    }
  }
  return true;
}

/// Makes each access one of a whole vector of bytes, which it returns.
AllocaInst *Table::rewrite() {
  IRBuilder<> Builder(&Variable);
  auto ByteVector = [&](unsigned Count) {
    return FixedVectorType::get(Builder.getInt8Ty(), Count);
  };
  Type *WholeType = ByteVector(Size);
  AllocaInst *Whole =
      Builder.CreateAlloca(WholeType, Variable.getAddressSpace());
  for (const auto &[At, Offset, Index] : Accesses) {
    Builder.SetInsertPoint(At);
    Value *Bytes = Builder.CreateLoad(WholeType, Whole);
    Type *Accessed = getLoadStoreType(At);
    unsigned Count = bytesOf(Accessed);
    if (Index) {
      Value *Position = Builder.CreateSExtOrTrunc(Index, Builder.getInt32Ty());
      if (Offset)
        Position = Builder.CreateAdd(Position, Builder.getInt32(Offset));
      At->replaceAllUsesWith(Builder.CreateExtractElement(Bytes, Position));
    } else if (isa<LoadInst>(At)) {
      Value *Part = Builder.CreateShuffleVector(
          Bytes, createSequentialMask(Offset, Count, 0));
      At->replaceAllUsesWith(Builder.CreateBitCast(Part, Accessed));
    } else {
      Value *Part = Builder.CreateBitCast(At->getOperand(0), ByteVector(Count));
      for (unsigned N = 0; N != Count; ++N)
        Bytes = Builder.CreateInsertElement(
            Bytes, Builder.CreateExtractElement(Part, N), Offset + N);
      Builder.CreateStore(Bytes, Whole);
    }
    At->eraseFromParent();
  }
  for (Instruction *I : reverse(Others))
    I->eraseFromParent();
  Variable.eraseFromParent();
  return Whole;
}

void tandem::promoteByteTables(Step &S) {
  constexpr unsigned LargestTable = 16;
  SmallVector<AllocaInst *> Variables, Promoted;
  for (Instruction &I : S.F.getEntryBlock())
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && Variable->isStaticAlloca())
      Variables.push_back(Variable);
  for (AllocaInst *Variable : Variables) {
    uint64_t Size =
        Variable->getAllocationSize(S.F.getDataLayout())->getKnownMinValue();
    Table Found{*Variable, unsigned(Size)};
    if (Size < 4 || Size > LargestTable || !isPowerOf2_64(Size) ||
        !Found.collect({Variable}) ||
        none_of(Found.Accesses, [](const Access &A) { return bool(A.Index); }))
      continue;
    S.report(*Found.Accesses.front().At,
             "kept a small table of bytes in registers");
    Promoted.push_back(Found.rewrite());
  }
  if (!Promoted.empty())
    PromoteMemToReg(Promoted, S.get<DominatorTreeAnalysis>());
}
