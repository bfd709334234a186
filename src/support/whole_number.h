#pragma once

#include <nlohmann/json.hpp>
#include <utility>

#include "support/error.h"

namespace kibble {

/// For a number in a user's file. nlohmann's conversion cuts off a fraction, and is undefined out of range.
template <class Integer>
Integer whole_number(const nlohmann::json& value) {
  const bool fits = value.is_number_unsigned()
                        ? std::in_range<Integer>(value.get<std::uint64_t>())
                        : value.is_number_integer() && std::in_range<Integer>(value.get<std::int64_t>());
  if (!fits)
    refuse("it has {} where a whole number of a usual size belongs",
           value.is_number() ? value.dump() : value.type_name());
  return value.get<Integer>();
}

}  // namespace kibble
