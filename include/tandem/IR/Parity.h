//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Which VGPRs must differ in parity.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_IR_PARITY_H
#define TANDEM_IR_PARITY_H

#include "tandem/IR/Webs.h"

namespace tandem {

/// With the interlock rule, every register rule of a pair reads "these two
/// differ in parity". So a union-find with parity bits says at once whether one
/// more pair agrees with those already chosen. Changes can be undone.
class ParityClasses {
public:
  struct Member {
    VgprId Root;
    /// Whether the VGPR's parity differs from its root's.
    bool Differs;
  };

  /// Physical VGPRs start in the class of v0, and a group in one class.
  ParityClasses(const Program &P, const Webs &W) : Links(P.NumVgprs) {
    joinRun(0, MaxVgprs);
    for (const VgprGroup &G : W.Groups)
      joinRun(G.First, G.Width);
  }

  /// Gives each VGPR that was added since a class of its own.
  void grow(VgprId NumVgprs) {
    for (VgprId S = Links.size(); S < NumVgprs; ++S)
      Links.push_back({S, 1, 0});
  }

  Member find(VgprId S) const {
    bool Differs = false;
    for (; Links[S].Parent != S; S = Links[S].Parent)
      Differs ^= Links[S].Differs;
    return {S, Differs};
  }

  /// Requires the parities that the pair needs. If it returns false, some of
  /// them may have been recorded.
  bool require(const PairHalf &A, const PairHalf &B) {
    for (unsigned Port : {0, 1, 2})
      if (A.Srcs[Port].isVgpr() && B.Srcs[Port].isVgpr() &&
          !separate(A.Srcs[Port].Value, B.Srcs[Port].Value))
        return false;
    return separate(A.Dst, B.Dst);
  }

  /// Requires \p S to have the parity of a physical register, if it still can.
  void match(VgprId S, unsigned Register) { separate(S, Register ^ 1); }

  /// The number of merges so far. Each takes away one free choice of parity, so
  /// fewer is better. undoTo() goes back to such a count.
  size_t numMerges() const { return Merged.size(); }
  void undoTo(size_t Checkpoint) {
    for (; Merged.size() != Checkpoint; Merged.pop_back()) {
      Link &Child = Links[Merged.back()];
      Links[Child.Parent].Size -= Child.Size;
      Child.Parent = Merged.back();
    }
  }

private:
  struct Link {
    VgprId Parent;
    uint32_t Size : 31;
    uint32_t Differs : 1;
  };

  void joinRun(VgprId First, unsigned Width) {
    for (unsigned I = 0; I != Width; ++I)
      Links[First + I] = {First, I ? 1 : Width, I % 2};
  }

  bool separate(VgprId S, VgprId T) {
    Member A = find(S), B = find(T);
    if (A.Root == B.Root)
      return A.Differs != B.Differs;
    if (Links[A.Root].Size < Links[B.Root].Size)
      std::swap(A, B);
    Links[B.Root].Parent = A.Root;
    Links[B.Root].Differs = A.Differs == B.Differs;
    Links[A.Root].Size += Links[B.Root].Size;
    Merged.push_back(B.Root);
    return true;
  }

  std::vector<Link> Links;
  std::vector<VgprId> Merged;
};

} // namespace tandem

#endif // TANDEM_IR_PARITY_H
