#pragma once

#include <string>
#include <string_view>

namespace kibble {

/// One HTML file that needs no other: the styles and the modules of templates/pages/`name`, and their data.
std::string make_page(const std::string& name, std::string_view json);

/// Whether the text is a page from `make_page`, with no change since.
bool is_untouched_page(std::string_view page);

}  // namespace kibble
