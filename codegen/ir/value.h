#pragma once

// Scratch's values and its rules for casting them, which are mostly JavaScript's.

#include <memory>
#include <string>
#include <string_view>

namespace kibble::ir {

std::u16string to_utf16(std::string_view text);
std::string to_utf8(std::u16string_view text);  // half of a surrogate pair becomes U+FFFD

/// Formats a number as JavaScript does, with the fewest digits that read back as the same double.
std::string number_to_text(double number);

/// The value of a variable or a list item, which is a number or a text.
class Value {
 public:
  Value(double number = 0) : number_(number) {}
  explicit Value(std::u16string text);
  explicit Value(std::string_view text) : Value(to_utf16(text)) {}
  static Value truth(bool holds);

  /// Returns the text, or null if the value is a number.
  const std::u16string* stored_text() const { return text_.get(); }

  bool is_numeric() const { return number_ == number_; }
  double number() const { return is_numeric() ? number_ : 0; }
  std::u16string text() const { return text_ ? *text_ : to_utf16(number_to_text(number_)); }

 private:
  double number_;  // NaN if the value is text that is blank or not a number
  std::shared_ptr<const std::u16string> text_;
};

/// Returns a negative number, zero or a positive number, like strcmp. Two numeric values compare as numbers,
/// and any others as text, ignoring case. Case is ignored one UTF-16 unit at a time, so letters beyond U+FFFF
/// keep theirs, unlike in the real VMs.
int compare(const Value& left, const Value& right);

double scratch_round(double x);
double scratch_mod(double x, double modulus);

using MathFunction = double (*)(double);

/// Returns the function that has this name in Scratch's menu, or null.
MathFunction math_function(std::string_view name);

}  // namespace kibble::ir
