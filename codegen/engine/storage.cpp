#include "codegen/engine/storage.h"

#include <array>
#include <cmath>

namespace kibble::codegen {
namespace {

using ir::Number;

constexpr int kWordsPerLine = 600;

/// How one kind of storage writes the weights as digits. Blocks read a word of several digits at a time. It
/// has 36 bits at most, so that a Scratch number holds it together with the unread bits of the previous word.
struct DigitFormat {
  std::string_view description;
  int digit_bits;
  int word_digits;
  std::string_view digits;

  int word_bits() const { return digit_bits * word_digits; }
};

constexpr std::array<DigitFormat, 3> kDigitFormats{{
    {"list", 8, 4, ""},
    {"text (hex)", 4, 9, "0123456789abcdef"},
    {"text (64 symbols)", 6, 6, kSymbols},
}};

const DigitFormat& format_of(Storage storage) { return kDigitFormats.at(static_cast<std::size_t>(storage)); }

template <class T>
T add_to_checksum(const T& checksum, const T& word) {
  constexpr std::int64_t kPrime = (std::int64_t{1} << 40) - 87;
  return (checksum * 31 + word) % kPrime;
}

/// Cuts the bytes into digits, and pads them with zeros to whole words.
std::vector<std::uint8_t> to_digits(std::span<const std::uint8_t> bytes, const DigitFormat& format) {
  std::vector<std::uint8_t> digits;
  digits.reserve(bytes.size() * 8 / format.digit_bits + format.word_digits + 1);
  unsigned pending = 0;
  int pending_bits = 0;
  for (std::size_t read = 0; read < bytes.size() || digits.size() * format.digit_bits < bytes.size() * 8 ||
                             digits.size() % format.word_digits != 0;) {
    if (pending_bits < format.digit_bits) {
      pending = pending << 8U | (read < bytes.size() ? bytes[read++] : 0U);
      pending_bits += 8;
    }
    pending_bits -= format.digit_bits;
    digits.push_back((pending >> pending_bits) & ((1U << format.digit_bits) - 1));
  }
  return digits;
}

double checksum_of(std::span<const std::uint8_t> digits, const DigitFormat& format) {
  std::int64_t checksum = 0;
  for (; !digits.empty(); digits = digits.subspan(format.word_digits)) {
    std::int64_t word = 0;
    for (const std::uint8_t digit : digits.first(format.word_digits))
      word = word << format.digit_bits | digit;
    checksum = add_to_checksum(checksum, word);
  }
  return static_cast<double>(checksum);
}

Number join_digits(const DigitFormat& format, const std::function<Number(int)>& digit) {
  Number word = digit(1);
  for (int i = 2; i <= format.word_digits; ++i) word = word * (1 << format.digit_bits) + digit(i);
  return word;
}

std::vector<std::string> to_lines(std::span<const std::uint8_t> digits, const DigitFormat& format) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (i % kWordsPerLine == 0 && i / kWordsPerLine % format.word_digits == 0) lines.emplace_back();
    lines.back() += format.digits[digits[i]];
  }
  return lines;
}

Number read_hex(const DigitFormat& format, const std::function<ir::Text(int)>& symbol) {
  ir::Text number = "0x";
  for (int i = 1; i <= format.word_digits; ++i) number = join(number, symbol(i));
  return as_number(number);
}

}  // namespace

Number symbol_value(ir::SpriteBuilder engine, const ir::Text& symbol) {
  // The first symbol is left out, so that `item # of` gives 0 for it.
  std::vector<std::string> symbols;
  for (const char each : kSymbols.substr(1)) symbols.emplace_back(1, each);
  return engine.texts("symbols", std::move(symbols)).find(symbol);
}

std::string_view describe(Storage storage) { return format_of(storage).description; }

std::int64_t least_json_bytes(std::int64_t packed_bytes, Storage storage) {
  return packed_bytes * 8 / format_of(storage).digit_bits * (storage == Storage::Bytes ? 2 : 1);
}

CodeReader::CodeReader(ir::SpriteBuilder engine, std::span<const std::uint8_t> bytes, Storage storage)
    : engine_(engine) {
  const DigitFormat& format = format_of(storage);
  const std::vector<std::uint8_t> digits = to_digits(bytes, format);
  words_ = static_cast<double>(digits.size()) / format.word_digits;
  expected_checksum_ = checksum_of(digits, format);
  if (storage != Storage::Bytes) first_place_ = kWordsPerLine * format.word_digits;
  engine.define(refill_.name(), {"codes"},
                "Adds the next word of the packed weights to the bits that are still unread.",
                [&](const Number& codes) {
                  Number word = 0;
                  at_.change(format.word_digits);
                  if (storage == Storage::Bytes) {
                    const auto packed = engine.numbers(kPackedWeights, {digits.begin(), digits.end()});
                    word = join_digits(format, [&](int i) { return packed[at_ - (format.word_digits - i)]; });
                  } else {
                    ir::if_then(at_ > kWordsPerLine * format.word_digits, [&] {
                      line_number_.change(1);
                      line_.set(engine.texts(kPackedWeights, to_lines(digits, format))[line_number_]);
                      at_.set(format.word_digits);
                    });
                    const auto symbol = [&](int i) { return letter(at_ - (format.word_digits - i), line_); };
                    const auto digit = [&](int i) { return symbol_value(engine, symbol(i)); };
                    word = storage == Storage::Hex ? read_hex(format, symbol) : join_digits(format, digit);
                  }
                  const double words = std::ldexp(1, format.word_bits());
                  bits_.set(bits_ % (unit_ * codes) * words + word);
                  unit_.set(unit_ * words);
                });
}

void CodeReader::rewind() const {
  at_.set(first_place_);
  line_number_.set(0);
  unit_.set(1);
}

ir::Boolean CodeReader::check() const {
  const auto checksum = engine_.number("checksum");
  checksum.set(0);
  rewind();
  ir::repeat(words_, [&] {
    unit_.set(1);
    refill_(1);
    checksum.set(add_to_checksum<Number>(checksum, bits_));
  });
  return checksum == expected_checksum_;
}

Number CodeReader::next_inline(const Number& codes) const {
  unit_.set(unit_ / codes);
  ir::if_then(unit_ < 1, [&] { refill_(codes); });
  return floor(bits_ / unit_ % codes);
}

Number CodeReader::next(const Number& codes) const {
  const auto code = engine_.number("code");
  engine_.define("read code", {"codes"}, "Reads the next few bits of the packed weights as a number.",
                 [&](const Number& count) { code.set(next_inline(count)); })(codes);
  return code;
}

}  // namespace kibble::codegen
