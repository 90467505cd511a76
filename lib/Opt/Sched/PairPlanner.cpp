//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// Chooses the pairs of a region.
//===----------------------------------------------------------------------===//

#include "PairPlanner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/raw_ostream.h"

#define DEBUG_TYPE "tandem-form-pairs"

using namespace llvm;
using namespace tandem;

STATISTIC(NumSearchWins,
          "Regions in which the full search beat the list scheduler");

// The terms of a priority. One more instruction in a chain is worth 16.
static constexpr int ChainLink = 16, MergeCost = 6, RestrictedBonus = 6,
                     Noise = 24;
static constexpr unsigned MaxCandidates = 24;
/// Unpairable instructions leave this many registers free, so that issuing one
/// early cannot crowd out a pair.
static constexpr int PairReserve = 4;

/// Few partners suit an instruction that needs side Y or has a literal, so it
/// should take the first that does.
static bool hasFewPartners(const PairForms &S) {
  return all_of(S.Halves, [](const PairHalf &H) {
    return !fitsSideX(H.Op) || any_of(H.Srcs, [](const Operand &O) {
      return O.Kind == Operand::Literal;
    });
  });
}

/// Builds the graph, the forms and the heights. Returns an upper bound on the
/// number of pairs.
unsigned PairPlanner::prepare(const Region &R) {
  G.build(R);
  Forms.resize(G.size());
  Heights.assign(G.size(), 0);
  int NumPairable = 0, LongestChain = 0;
  for (uint32_t U = G.size(); U--;) {
    Forms[U] = pairFormsOf(G.firstNode(U));
    Misses[G.steps(U)[0].Id] =
        isPairable(U) ? MissReason::NoPartner : Forms[U].Obstacle;
    for (const Edge &E : G.succs(U)) {
      bool CanPair = E.IsAnti && isPairable(E.To) && isPairable(U);
      Heights[U] = std::max(Heights[U], Heights[E.To] - CanPair);
    }
    Heights[U] += isPairable(U);
    NumPairable += isPairable(U);
    LongestChain = std::max(LongestChain, Heights[U]);
  }
  return std::min(NumPairable / 2, NumPairable - LongestChain);
}

void PairPlanner::setPriorities(unsigned Attempt) {
  Random.seed(Attempt + 1);
  Priorities.resize(G.size());
  for (uint32_t U = 0; U != G.size(); ++U)
    if (isPairable(U))
      Priorities[U] = ChainLink * Heights[U] +
                      RestrictedBonus * hasFewPartners(Forms[U]) +
                      (Attempt ? Random() / 256 % Noise : 0);
}

void PairPlanner::issueAlone(uint32_t U) {
  append_range(Current.Steps, G.steps(U));
  W.issue(U);
}

void PairPlanner::issuePair(const Match &M) {
  const PairHalf &A = Forms[M.First].Halves[M.FirstForm];
  const PairHalf &B = Forms[M.Second].Halves[M.SecondForm];
  Parities.require(A, B);
  Current.Steps.push_back({G.steps(M.First)[0].Id, true, M.FirstForm});
  Current.Steps.push_back({G.steps(M.Second)[0].Id, false, M.SecondForm});
  W.issue(M.First);
  W.issue(M.Second);
}

void PairPlanner::issueUnpairable() {
  for (uint32_t U = W.nextReady(W.front()); U != NoIndex;
       U = W.nextReady(U + 1)) {
    if (isPairable(U))
      continue;
    const Node &N = G.firstNode(U);
    if (W.fits(U, N.IsMarker         ? 0
                  : N.AccessesMemory ? MemoryLimit
                                     : Limit - PairReserve))
      issueAlone(U);
  }
}

void PairPlanner::collectCandidates() {
  Candidates.clear();
  for (uint32_t U = W.nextReady(W.front());
       U != NoIndex && Candidates.size() != MaxCandidates;
       U = W.nextReady(U + 1))
    if (isPairable(U))
      Candidates.insert(partition_point(Candidates,
                                        [&](uint32_t C) {
                                          return Priorities[C] >= Priorities[U];
                                        }),
                        U);
}

void PairPlanner::consider(uint32_t First, uint32_t Second, Choice &Best) {
  size_t Checkpoint = Parities.numMerges();
  for (auto [I, A] : enumerate(Forms[First].Halves))
    for (auto [J, B] : enumerate(Forms[Second].Halves)) {
      if (checkOperandKinds(A, B) != PairFault::None) {
        Best.Reason = std::max(Best.Reason, MissReason::OperandLimits);
        continue;
      }
      bool Agrees = Parities.require(A, B);
      int Score =
          Priorities[Second] - MergeCost * (Parities.numMerges() - Checkpoint);
      Parities.undoTo(Checkpoint);
      if (!Agrees) {
        Best.Reason = std::max(Best.Reason, MissReason::Parity);
        continue;
      }
      if (Best.Partner != NoIndex && Score <= Best.Score)
        continue;
      if (!W.bothFit(First, Second, Limit)) {
        Best.Reason = MissReason::Pressure;
        return;
      }
      Best = {Second, uint8_t(I), uint8_t(J), Score};
    }
}

PairPlanner::Choice PairPlanner::choosePartner(uint32_t First) {
  Choice Best;
  for (const Edge &E : G.succs(First))
    if (E.IsAnti && W.predsLeft(E.To) == 1 && isPairable(E.To) &&
        E.To < W.windowEnd())
      consider(First, E.To, Best);
  for (uint32_t Second : Candidates) {
    if (Best.Partner != NoIndex && Priorities[Second] - MergeCost < Best.Score)
      break;
    if (Second != First)
      consider(First, Second, Best);
  }
  return Best;
}

void PairPlanner::issueNext() {
  collectCandidates();
  // The oldest cluster that is left is a candidate, and it always fits.
  uint32_t First =
      *find_if(Candidates, [&](uint32_t U) { return W.fits(U, Limit - 1); });
  Choice C = choosePartner(First);
  if (C.Partner == NoIndex) {
    Current.Misses.push_back({G.steps(First)[0].Id, C.Reason});
    return issueAlone(First);
  }
  issuePair({First, C.Partner, C.FirstForm, C.SecondForm});
}

/// Issues one of \p Wanted, or an instruction that is in none of them.
bool PairPlanner::issueWanted(ArrayRef<Match> Wanted) {
  collectCandidates();
  for (uint32_t U : Candidates) {
    const Match *M = find_if(Wanted, [&](const Match &Each) {
      return Each.First == U || Each.Second == U;
    });
    if (M == Wanted.end() && W.fits(U, Limit)) {
      issueAlone(U);
      return true;
    }
    if (M == Wanted.end() || M->First != U || M->Second >= W.windowEnd())
      continue;
    bool Waits =
        any_of(G.succs(U), [&](const Edge &E) { return E.To == M->Second; });
    if (W.predsLeft(M->Second) == unsigned(Waits) &&
        W.bothFit(U, M->Second, Limit)) {
      issuePair(*M);
      return true;
    }
  }
  return false;
}

size_t tandem::adoptPairs(const Program &P, ParityClasses &Parities,
                          MutableArrayRef<Step> Steps) {
  auto Adopt = [&](Step &First, Step &Second) {
    PairForms A = pairFormsOf(P.Nodes[First.Id]),
              B = pairFormsOf(P.Nodes[Second.Id]);
    size_t Checkpoint = Parities.numMerges(), NumA = A.Halves.size(),
           NumB = B.Halves.size();
    for (size_t I = 0; I != NumA; ++I)
      for (size_t J = 0; J != NumB; ++J) {
        uint8_t OfA = (First.Form + I) % NumA, OfB = (Second.Form + J) % NumB;
        if (checkOperandKinds(A.Halves[OfA], B.Halves[OfB]) ==
                PairFault::None &&
            Parities.require(A.Halves[OfA], B.Halves[OfB])) {
          First.Form = OfA;
          Second.Form = OfB;
          return true;
        }
        Parities.undoTo(Checkpoint);
      }
    return false;
  };
  for (size_t I = 0; I != Steps.size(); ++I)
    if (Steps[I].StartsPair)
      Steps[I].StartsPair = Adopt(Steps[I], Steps[I + 1]);
  return countPairs(Steps);
}

void PairPlanner::attempt(unsigned Number, ArrayRef<Match> Wanted) {
  Current.Steps.clear();
  Current.Misses.clear();
  setPriorities(Number);
  size_t Checkpoint = Parities.numMerges();
  W.start(G);
  for (issueUnpairable(); !W.isDone(); issueUnpairable())
    if (Wanted.empty() || !issueWanted(Wanted)) {
      Wanted = {};
      issueNext();
    }
  Current.NumPairs = countPairs(Current.Steps);
  Current.NumMerges = Parities.numMerges() - Checkpoint;
  Parities.undoTo(Checkpoint);
}

void PairPlanner::plan(const Region &R, int PressureLimit, Effort How) {
  MutableArrayRef<Step> Steps = R.steps(P);
  Parities.grow(P.NumVgprs);
  Misses.resize(std::max(Misses.size(), P.Nodes.size()));
  size_t Checkpoint = Parities.numMerges();
  Best.Steps.assign(Steps.begin(), Steps.end());
  Best.NumPairs = adoptPairs(P, Parities, Best.Steps);
  Best.NumMerges = Parities.numMerges() - Checkpoint;
  Parities.undoTo(Checkpoint);

  for (Step &S : Steps)
    S.StartsPair = false;
  size_t Bound = prepare(R);
  Limit = PressureLimit;
  MemoryLimit = std::min<int>(Limit - PairReserve, R.PeakPressure);
  // Hot regions are worth a longer search.
  unsigned Attempts = How == Effort::Quick ? 1 : R.Weight > 1 ? 6 : 3;
  for (unsigned Number = 0; Number != Attempts && Best.NumPairs < Bound;
       ++Number) {
    attempt(Number, {});
    bool IsBetter = std::tuple(Current.NumPairs, Best.NumMerges) >
                    std::tuple(Best.NumPairs, Current.NumMerges);
    if (IsBetter || !Number)
      for (auto [Id, Reason] : Current.Misses)
        Misses[Id] = Reason;
    if (IsBetter)
      std::swap(Current, Best);
  }
  if (How == Effort::Thorough && Best.NumPairs < Bound)
    if (std::vector<Match> Wanted =
            searchPairs(G, Forms, Parities, Best.NumPairs);
        !Wanted.empty()) {
      attempt(0, Wanted);
      if (Current.NumPairs > Best.NumPairs) {
        std::swap(Current, Best);
        ++NumSearchWins;
      }
    }
  assert(Best.Steps.size() == Steps.size() && "a plan lost an instruction");
  copy(Best.Steps, Steps.begin());
  adoptPairs(P, Parities, Steps);
  LLVM_DEBUG(if (How == Effort::Thorough) dbgs()
             << P.Name << ": bb." << R.BlockIndex << ", steps " << R.Begin
             << " to " << R.End << ": " << Best.NumPairs << " of at most "
             << Bound << " pairs\n");
}
