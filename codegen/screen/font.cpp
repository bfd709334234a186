#include "codegen/screen/font.h"

#include <utf8.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "tokenizer/unicode.h"

namespace kibble::codegen::screen {
namespace {

struct WidthClass {
  double width;
  std::u32string_view characters;
};

// clang-format off
/// Every project has these glyphs, whatever its model writes, so that most of what is typed can be shown.
constexpr WidthClass kCommonWidths[] = {
    {0, U"\u200D\uFE0F"},  // the invisible parts of an emoji
    {2.5, U"'"}, {3, U"ijl‘’"}, {3.5, U"|"}, {4, U" !,./:;I[\\]ftìíîïÍ"}, {4.5, U"()-`r{}“”¡"}, {5, U"\""},
    {5.5, U"*°"}, {6.5, U"^"}, {7, U"Jcksvxyzç"},
    {8, U"#$+0123456789<=>?L_abdeghnopqu~–«»£€àáâãäåèéêëñòóôõöùúûü"},
    {8.5, U"FTZ¿ßø"}, {9.5, U"&ABEKPSVXYÀÁÄÅÈÉ"}, {10, U"CDHNRUwÇÑÚÜ"}, {11, U"GOQÓÖØ"}, {11.5, U"Mm"},
    {12.5, U"%æ"}, {13, U"Wœ"}, {14, U"@—…"},
};

/// Greek, Cyrillic, Hebrew, Arabic and some symbols, where they differ much from `kUsualWidth`.
constexpr WidthClass kOtherWidths[] = {
    {3, U"ιіј‚"}, {4, U"ΙІ·„"}, {5, U"г•"}, {6, U"εζкґτ"}, {6.5, U"ξςзт"}, {7, U"γκλνсухэЈє"},
    {7.5, U"ΓυχГвнпчьяџ"}, {9, U"ΞφБЛУЬъΖΣΤσЗТ"}, {9.5, U"ΑΒΔΕΚΛΡΥΧπАВДЕРХЧжм"}, {10, U"ΗΝΠψИЙНПСЭЯыЄЏ"},
    {10.5, U"ΩФЦю©®"}, {11, U"ΘΟΦωОЪш"}, {11.5, U"ΜΨМфщњ"}, {12.5, U"ЋЂЫљ"}, {13, U"ЖШЩ"}, {14, U"ЮЊЉ™"},
    {4, U"ויןז"}, {5.5, U"גנ"}, {9.5, U"ש"},
    {4, U"ا،؛"}, {6.5, U"دذرزژوءةه"}, {10, U"لنيىیقك"}, {12, U"بتثپفکگ"}, {15, U"سشصض"},
};

/// Arabic letters are narrower when they join the next one.
constexpr WidthClass kJoinedWidths[] = {{4.5, U"بتثپنيىیل"}, {7, U"فقكکگ"}, {11.5, U"سشصض"}};
// clang-format on

constexpr double kUsualWidth = 8;
constexpr double kVowelSignWidth = 4;
constexpr double kEmojiWidth = 16;
constexpr std::u32string_view kBracketPairs = U"()[]{}<>«»";
constexpr char32_t kTatweel = 0x640;  // the line that lengthens an Arabic word

const utf8proc_property_t& properties(char32_t code) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(code));
}

std::optional<double> listed_width(std::span<const WidthClass> classes, char32_t code) {
  for (const auto& [width, characters] : classes) {
    if (characters.find(code) != characters.npos) return width;
  }
  return std::nullopt;
}

/// The index of an Arabic presentation form in `Glyph::forms`.
std::optional<std::size_t> form_index(char32_t code) {
  constexpr std::array kTypes{UTF8PROC_DECOMP_TYPE_ISOLATED, UTF8PROC_DECOMP_TYPE_FINAL,
                              UTF8PROC_DECOMP_TYPE_INITIAL, UTF8PROC_DECOMP_TYPE_MEDIAL};
  const auto index = static_cast<std::size_t>(
      std::ranges::find(kTypes, static_cast<utf8proc_decomp_type_t>(properties(code).decomp_type)) -
      kTypes.begin());
  return index < kTypes.size() ? std::optional(index) : std::nullopt;
}

/// The character's compatibility decomposition, which starts with its base letter.
std::u32string parts_of(char32_t code) {
  std::array<utf8proc_int32_t, 18> parts{};  // no decomposition is longer
  const auto count =
      utf8proc_decompose_char(static_cast<utf8proc_int32_t>(code), parts.data(), std::ssize(parts),
                              static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT), nullptr);
  return {parts.begin(), parts.begin() + count};
}

std::map<std::string, std::u32string> find_forms() {
  std::map<std::string, std::u32string> found{{unicode::encode(kTatweel), std::u32string(4, kTatweel)}};
  for (std::size_t i = 0; i < kBracketPairs.size(); ++i)
    found[unicode::encode(kBracketPairs[i])] = kBracketPairs[i ^ 1];
  for (char32_t code = 0xFB50; code <= 0xFEFC; ++code) {
    const std::optional<std::size_t> index = form_index(code);
    if (!index) continue;
    const std::string letter = unicode::composed(utf8::utf32to8(parts_of(code)));
    std::u32string& forms = found[letter];
    forms.resize(std::max(forms.size(), *index + 1), code);
    forms[*index] = code;
  }
  return found;
}

std::string forms_of(char32_t code) {
  static const std::map<std::string, std::u32string> kForms = find_forms();
  const auto forms = kForms.find(unicode::encode(code));
  return forms == kForms.end() ? "" : utf8::utf32to8(forms->second);
}

GlyphKind kind_of(char32_t code) {
  if (properties(code).ignorable != 0) return GlyphKind::Blank;
  switch (properties(code).category) {
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
      return GlyphKind::Mark;
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_ZS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return GlyphKind::Blank;
    default:
      return GlyphKind::Letter;
  }
}

Direction direction_of(char32_t code) {
  switch (properties(code).bidi_class) {
    case UTF8PROC_BIDI_CLASS_R:
    case UTF8PROC_BIDI_CLASS_AL:
      return Direction::RightToLeft;
    case UTF8PROC_BIDI_CLASS_L:
    case UTF8PROC_BIDI_CLASS_EN:
    case UTF8PROC_BIDI_CLASS_AN:
      return Direction::LeftToRight;
    default:
      return Direction::Neutral;
  }
}

double width_of(char32_t code) {
  if (const auto width = listed_width(kCommonWidths, code)) return *width;
  const utf8proc_property_t& character = properties(code);
  if (character.category == UTF8PROC_CATEGORY_MC) return kVowelSignWidth;
  if (kind_of(code) != GlyphKind::Letter && character.category != UTF8PROC_CATEGORY_ZS) return 0;
  const bool is_symbol = character.category == UTF8PROC_CATEGORY_SO;
  if (character.charwidth == 2) return is_symbol ? kEmojiWidth : kFontSize;

  const char32_t base = parts_of(code).front();
  if (const auto width = listed_width(kJoinedWidths, base); width && form_index(code) >= 2) return *width;
  if (const auto width = listed_width(kOtherWidths, code)) return *width;
  const unicode::Spellings& look_alikes = unicode::look_alikes();
  if (const auto plain = look_alikes.find(unicode::encode(code)); plain != look_alikes.end())
    return std::min(text_width(plain->second), kFontSize);
  return listed_width(kOtherWidths, base).value_or(is_symbol ? kPlaceholderWidth : kUsualWidth);
}

/// The transcript treats control characters as spaces, and draws the replacement character as its
/// placeholder. An SVG cannot contain U+FFFE or U+FFFF.
bool needs_glyph(char32_t code) { return code >= ' ' && (code < 0xFFFD || code > 0xFFFF); }

}  // namespace

std::vector<Glyph> glyphs_for(std::string_view text) {
  std::set<char32_t> codes;
  for (const WidthClass& common : kCommonWidths)
    codes.insert(common.characters.begin(), common.characters.end());
  for (const char32_t code : utf8::utf8to32(text)) {
    for (const char32_t shown : code + utf8::utf8to32(forms_of(code))) {
      if (needs_glyph(shown)) codes.insert(shown);
    }
  }
  std::vector<Glyph> glyphs;
  glyphs.reserve(codes.size());
  for (const char32_t code : codes)
    glyphs.push_back(
        {unicode::encode(code), width_of(code), kind_of(code), direction_of(code), forms_of(code)});
  return glyphs;
}

double text_width(std::string_view text) {
  double width = 0;
  for (const char32_t code : utf8::utf8to32(text)) width += width_of(code);
  return width;
}

}  // namespace kibble::codegen::screen
