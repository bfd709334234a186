#pragma once

// AdamW and Muon, written as formulas on one weight. Each back end supplies the loops and Muon's matrix
// products.

#include <array>
#include <cmath>
#include <cstdint>

#include "graph/parameter.h"
#include "support/portable.h"

namespace kibble {

/// The optimiser of the hidden matrices. Every other parameter always uses AdamW.
enum class Optimiser : std::uint8_t { Muon, AdamW };

/// Which parameters a run changes. The others are frozen.
enum class TrainableSet : std::uint8_t {
  All,
  Mixers,  // the mixers, such as attention, with the model's gains and biases
};

inline bool is_frozen(TrainableSet trainable, const Parameter& parameter) {
  const Role role = parameter.role;
  return trainable == TrainableSet::Mixers && role != Role::Mixer && role != Role::Filter &&
         role != Role::Gain && role != Role::Bias;
}

/// The optimiser's settings for one step.
struct Update {
  std::int64_t number = 1;  // the number of the step, counted from 1
  float rate = 0;           // the learning rate
  float router_rate = 0;
  float weight_decay = 0;
  float clip = 1;  // the largest norm that the whole gradient may have
};

inline bool is_hidden_matrix(const Parameter& parameter) {
  return parameter.role == Role::Mixer || parameter.role == Role::FeedForward ||
         parameter.role == Role::RoutedExpert;
}

inline bool uses_muon(Optimiser optimiser, const Parameter& parameter) {
  return optimiser == Optimiser::Muon && is_hidden_matrix(parameter) && parameter.rows > 1 &&
         parameter.columns > 1;
}

/// Returns the factor that clips a gradient of this norm.
KIBBLE_SHARED float clip_factor(float norm, float clip) { return norm > clip ? clip / norm : 1.0F; }

struct AdamW {
  static constexpr float kFirstDecay = 0.9F;
  static constexpr float kSecondDecay = 0.95F;
  static constexpr float kEpsilon = 1e-8F;

  float keep;               // the fraction of a weight that remains after weight decay
  float rate;               // the learning rate times the first moment's bias correction
  float second_correction;  // the second moment's bias correction

  static AdamW of(const Parameter& parameter, const Update& update);

  KIBBLE_SHARED void operator()(float gradient, float& weight, float& first, float& second) const {
    first = kFirstDecay * first + (1 - kFirstDecay) * gradient;
    second = kSecondDecay * second + (1 - kSecondDecay) * gradient * gradient;
    weight = keep * weight - rate * first / (sqrtf(second * second_correction) + kEpsilon);
  }
};

/// Muon updates a matrix by its orthogonalised momentum, and treats each expert's matrix separately. X starts
/// as direction(...) of each weight, times normaliser(the sum of their squares). Each Newton-Schulz iteration
/// in kRounds then sets X = a X + (b A + c A A) X, where A = X X^T on X's shorter side. Finally apply(X)
/// moves the weights.
struct Muon {
  static constexpr float kMomentum = 0.95F;

  struct Round {
    float a, b, c;
  };
  static constexpr Round kQuintic{3.4445F, -4.775F, 2.0315F};
  static constexpr std::array<Round, 5> kRounds{kQuintic, kQuintic, kQuintic, kQuintic, kQuintic};

  float keep;
  float rate;  // scaled so that an update is as large as AdamW's

  static Muon of(const Parameter& parameter, const Update& update);

  /// Updates the momentum in `first`, and returns the Nesterov direction.
  KIBBLE_SHARED static float direction(float gradient, float& first) {
    first = kMomentum * first + gradient;
    return gradient + kMomentum * first;
  }

  KIBBLE_SHARED static float normaliser(float square_sum) { return 1 / (sqrtf(square_sum) + 1e-7F); }

  KIBBLE_SHARED void apply(float orthogonal, float& weight) const {
    weight = keep * weight - rate * orthogonal;
  }
};

}  // namespace kibble
