#include "core/unit_expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "core/units.hpp"

namespace tucana {
namespace {

constexpr UnitPowers mass{1}, length{0, 1}, duration{0, 0, 1}, temperature{0, 0, 0, 1}, angle{0, 0, 0, 0, 1};
constexpr UnitPowers energy{1, 2, -2}, luminosity{1, 2, -3};
constexpr double degree = std::numbers::pi / 180;

/// The Sun and the planets have the nominal values of the IAU's 2015 Resolution B3.
constexpr UnitSymbol symbols[] = {
    {"Msun", "solMass", si::solar_mass, mass, "m_sun,msol,m_sol,solmass,m_solar,msolar"},
    {"Mjup", "", 1.2668653e17 / si::gravitational_constant, mass, "m_jup,mjupiter,jupitermass,jovmass"},
    {"Mearth", "", 3.986004e14 / si::gravitational_constant, mass, "m_earth,earthmass,geomass"},
    {"kg", "kg", 1, mass},
    {"g", "g", 1e-3, mass},
    {"pc", "pc", si::parsec, length, "parsec"},
    {"kpc", "kpc", 1e3 * si::parsec, length},
    {"Mpc", "Mpc", 1e6 * si::parsec, length},
    {"lyr", "lyr", si::light_speed* si::year, length, "ly,lightyear"},
    {"au", "AU", 149'597'870'700, length},
    {"Rsun", "solRad", si::solar_radius, length, "r_sun,rsol,solrad"},
    {"Rjup", "", 7.1492e7, length, "r_jup,rjupiter,jupiterrad"},
    {"Rearth", "", 6.3781e6, length, "r_earth,earthrad"},
    {"km", "km", 1e3, length},
    {"m", "m", 1, length},
    {"cm", "cm", 1e-2, length},
    {"s", "s", 1, duration, "sec"},
    {"day", "d", 86400, duration, "d,days"},
    {"yr", "yr", si::year, duration, "year,years,julianyr"},
    {"kyr", "kyr", 1e3 * si::year, duration},
    {"Myr", "Myr", 1e6 * si::year, duration},
    {"Gyr", "Gyr", 1e9 * si::year, duration},
    {"K", "K", 1, temperature},
    {"rad", "rad", 1, angle},
    {"deg", "deg", degree, angle, "degree,degrees"},
    {"arcmin", "arcmin", degree / 60, angle},
    {"arcsec", "arcsec", degree / 3600, angle},
    {"mas", "mas", degree / 3.6e6, angle},
    {"J", "J", 1, energy},
    {"erg", "erg", 1e-7, energy},
    {"W", "W", 1, luminosity},
    {"Lsun", "solLum", 3.828e26, luminosity, "l_sun,lsol,sollum"},
    {"mass", "", 1, mass, "", true},
    {"length", "", 1, length, "", true},
    {"time", "", 1, duration, "", true},
};

const UnitSymbol* find_symbol(std::string_view word) {
  if (word == "mpc") return nullptr;  // If the case is meant, this is a milliparsec, 10^9 away from Mpc.
  static const auto by_spelling = [] {
    std::map<std::string, const UnitSymbol*> all;
    for (const UnitSymbol& symbol : symbols) {
      all[lower_case(symbol.name)] = &symbol;
      for (const std::string_view other : split(symbol.other_spellings, ','))
        all[std::string(other)] = &symbol;
    }
    return all;
  }();
  const auto found = by_spelling.find(lower_case(word));
  return found == by_spelling.end() ? nullptr : found->second;
}

/// Rewrites AMUSE's Python, LaTeX and typographic signs in the plain notation that the parser reads.
std::string in_plain_notation(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> rewrites[] = {
      {"system.get('S.I.').base('mass')", "kg"},
      {"system.get('S.I.').base('length')", "m"},
      {"system.get('S.I.').base('time')", "s"},
      {"system.get('S.I.').base('thermodynamic temperature')", "K"},
      {"system.get('generic').base('mass')", "mass"},
      {"system.get('generic').base('length')", "length"},
      {"system.get('generic').base('time')", "time"},
      {"none", "1"},
      {"\\mathrm", ""},
      {"\\rm ", ""},
      {"\\odot", "sun"},
      {"\\times", "*"},
      {"\\,", " "},
      {"$", ""},
      {"{", ""},
      {"}", ""},
      {"☉", "sun"},
      {"⊙", "sun"},
      {"⊕", "earth"},
      {"♃", "jup"},
      {"×", "*"},
      {"·", "*"},
      {"−", "-"},
      {"⁻¹", "^-1"},
      {"x10", "*10"},
      {"**", "^"}};
  std::string plain(text);
  for (const auto& [from, to] : rewrites) {
    for (std::size_t at = 0; (at = plain.find(from, at)) != std::string::npos; at += to.size())
      plain.replace(at, from.size(), to);
  }
  return plain;
}

/// Multiplies `product` by `unit` to the given power.
void multiply(UnitExpression& product, const UnitExpression& unit, double power) {
  product.factor = power < 0 ? product.factor / std::pow(unit.factor, -power)
                             : product.factor * std::pow(unit.factor, power);
  for (const UnitExpression::Term& term : unit.terms) {
    auto same = std::ranges::find(product.terms, term.symbol, &UnitExpression::Term::symbol);
    if (same == product.terms.end()) same = product.terms.insert(same, {term.symbol, 0});
    same->power += power * term.power;
  }
  std::erase_if(product.terms, [](const UnitExpression::Term& term) { return term.power == 0; });
}

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// A product is factors with `*`, `.`, `/` or nothing between them. A factor is a number, a symbol or a
/// product in parentheses, perhaps with an exponent. A `/` divides by the next factor alone.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  std::optional<UnitExpression> parse() {
    UnitExpression unit = product();
    return understood_ && rest_.empty() ? std::optional(std::move(unit)) : std::nullopt;
  }

 private:
  bool accept(char mark) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool at_letter() const { return !rest_.empty() && is_letter(rest_.front()); }

  double number() {
    const auto [value, rest] = leading_number(rest_ = trimmed(rest_));
    understood_ = understood_ && value;
    rest_ = rest;
    return value.value_or(0);
  }

  UnitExpression product() {
    UnitExpression unit;
    for (bool divides = false, more = true; more && understood_;) {
      const UnitExpression next = factor();
      multiply(unit, next, exponent(next) * (divides ? -1 : 1));
      divides = accept('/');
      more = divides || accept('*') || accept('.') || at_letter();
    }
    return unit;
  }

  UnitExpression factor() {
    if (accept('(')) {
      UnitExpression inner = product();
      understood_ = accept(')') && understood_;
      return inner;
    }
    if (!at_letter()) return {number()};
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    rest_.remove_prefix(word.size());
    if (lower_case(word) == "kms" && rest_.starts_with("-1")) rest_.remove_prefix(2);
    if (lower_case(word) == "kms") return {1, {{find_symbol("km"), 1}, {find_symbol("s"), -1}}};
    const UnitSymbol* const symbol = find_symbol(word);
    understood_ = understood_ && symbol != nullptr;
    return symbol == nullptr ? UnitExpression() : UnitExpression{1, {{symbol, 1}}};
  }

  /// FITS and the CDS put an exponent directly after a symbol or a 10, as in `s-1` and `10+3`.
  double exponent(const UnitExpression& base) {
    const bool follows_directly = rest_.find_first_of("+-0123456789") == 0;
    if (follows_directly && (!base.terms.empty() || base.factor == 10)) return number();
    if (!accept('^')) return 1;
    const bool enclosed = accept('(');
    const double power = number();
    understood_ = understood_ && (!enclosed || accept(')'));
    return power;
  }

  std::string_view rest_;
  bool understood_ = true;
};

}  // namespace

double UnitExpression::si() const {
  UnitExpression size;
  for (const Term& term : terms) multiply(size, {term.symbol->si}, term.power);
  return factor * size.factor;
}

UnitPowers UnitExpression::powers() const {
  UnitPowers sum{};
  for (const Term& term : terms) {
    for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += term.power * term.symbol->powers[k];
  }
  return sum;
}

bool UnitExpression::is_nbody() const { return !terms.empty() && terms.front().symbol->is_nbody; }

std::optional<UnitExpression> parse_unit_expression(std::string_view text) {
  constexpr std::size_t longest = 2000;  // This also bounds the depth of the recursion.
  if (text.size() > longest) return {};
  const std::string plain = in_plain_notation(text);
  auto unit = Parser(plain).parse();
  if (!unit || unit->factor <= 0 || !std::isnormal(unit->si())) return {};
  const auto is_like_first = [&](const auto& term) { return term.symbol->is_nbody == unit->is_nbody(); };
  return std::ranges::all_of(unit->terms, is_like_first) ? unit : std::nullopt;
}

std::vector<const UnitSymbol*> unit_symbols(const UnitPowers& powers) {
  std::vector<const UnitSymbol*> found;
  for (const UnitSymbol& symbol : symbols) {
    if (symbol.powers == powers && !symbol.is_nbody) found.push_back(&symbol);
  }
  return found;
}

UnitExpression in_base_units(const UnitExpression& unit) {
  constexpr std::array<std::string_view, 5> bases{"kg", "m", "s", "K", "rad"};
  UnitExpression base{unit.si()};
  const UnitPowers powers = unit.powers();
  for (std::size_t k = 0; k < bases.size(); ++k) multiply(base, {1, {{find_symbol(bases[k]), 1}}}, powers[k]);
  return base;
}

std::string spelling(const UnitExpression& unit) {
  std::vector<std::string> words;
  if (unit.factor != 1) words.push_back(fmt::format("{}", unit.factor));
  for (const auto& [symbol, power] : unit.terms)
    words.push_back(power == 1 ? std::string(symbol->name) : fmt::format("{}^{}", symbol->name, power));
  return join(words, " ");
}

}  // namespace tucana
