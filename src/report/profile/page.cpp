// The report as one HTML page. It has no script and loads nothing, and its policy forbids both.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "report/formats.hpp"
#include "report/profile/formats.hpp"
#include "report/profile/markup.hpp"
#include "report/profile/page_style.hpp"
#include "report/profile/pictures.hpp"
#include "report/profile/words.hpp"
#include "support/sizes.hpp"

namespace anywarp::report {
namespace {

constexpr uint32_t context_lines = 2;
constexpr size_t most_pictured_lines = 8;

struct Column {
  const char* title;
  double Counts::* count;
  double Counts::* ideal = nullptr;
  double Counts::* waste = nullptr;
};

constexpr Column columns[] = {
    {"load<br>sectors", &Counts::global_load_sectors, &Counts::global_load_sectors_ideal},
    {"store<br>sectors", &Counts::global_store_sectors, &Counts::global_store_sectors_ideal},
    {"shared<br>wavefronts", &Counts::shared_wavefronts, &Counts::shared_wavefronts_ideal},
    {"local<br>requests", &Counts::local_requests},
    {"atomics", &Counts::atomics, nullptr, &Counts::atomic_conflicts},
    {"divergent<br>branches", &Counts::divergent_branches},
};

std::string cell_for(const Column& column, const Counts& counts) {
  const double count = counts.*column.count;
  if (count == 0) return "<td></td>";
  const double ratio = column.ideal ? count / (counts.*column.ideal) : 1;
  const bool is_waste = ratio >= 1.5 || (column.waste && counts.*column.waste >= count / 2);
  return fmt::format("<td{}>{}{}</td>", is_waste ? R"( class="waste")" : "", grouped(count),
                     ratio >= 1.05 ? fmt::format(" ({}x)", briefly(ratio)) : "");
}

// Our sentences have code between backquotes.
std::string with_code(std::string_view sentence) {
  const size_t open = sentence.find('`'), close = sentence.find('`', open + 1);
  if (open == sentence.npos || close == sentence.npos) return escaped(sentence);
  return fmt::format("{}<code>{}</code>{}", escaped(sentence.substr(0, open)),
                     escaped(sentence.substr(open + 1, close - open - 1)), with_code(sentence.substr(close + 1)));
}

std::string place_markup(const std::string& file, uint32_t line) {
  return file.empty() ? "an unknown line" : escaped(fmt::format("{}:{}", short_path(file), line));
}

class Page {
 public:
  explicit Page(const ProfileReport& report) : report_(report), profile_(report.profile), sources_(report.sources) {}

  std::string write() {
    add(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Profile of {0}</title>
<style>{1}</style>
<h1>Profile of {0}</h1>
<p class="faint">Counted by anywarp on a CPU. Every time here is a lower bound for an H100; none was measured.</p>)",
        escaped(report_.title), page_style);
    add_notes(notes_on(profile_));
    add_advice();
    for (size_t index = 0; index < profile_.kernels.size(); ++index) add_kernel(index);
    add_roofline();
    add_timeline();
    add_copies();
    return text_ + "</html>\n";
  }

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  void add_notes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) add("<p><b>Note:</b> {}</p>", with_code(note));
  }

  std::string anchor(size_t kernel, const std::string& file, uint32_t line) {
    return fmt::format("k{}-f{}-l{}", kernel + 1, file_numbers_.try_emplace(file, file_numbers_.size()).first->second,
                       line);
  }

  std::string link(const Advice& advice, const Location& place) {
    const auto kernel = std::ranges::find(profile_.kernels, advice.kernel, &KernelProfile::name);
    const auto is_there = [&](const LineProfile& line) { return line.line == place.line && line.file == place.file; };
    std::string words = place_markup(place.file, place.line);
    if (kernel == profile_.kernels.end() || std::ranges::none_of(kernel->lines, is_there)) return words;
    return fmt::format(R"(<a href="#{}">{}</a>)", anchor(kernel - profile_.kernels.begin(), place.file, place.line),
                       words);
  }

  void add_advice() {
    add("<h2>Most worth fixing</h2>");
    if (report_.advice.empty()) add("<p>Nothing was found.</p>");
    for (size_t index = 0; index < report_.advice.size(); ++index) {
      const Advice& advice = report_.advice[index];
      if (index == leading_advice) add("<details><summary>{} more</summary>", report_.advice.size() - index);
      add(R"(<div class="advice"><b>{}. {}</b>)", index + 1, with_code(advice.message));
      if (!advice.kernel.empty())
        add(R"(<span class="faint">in {}</span>)", escaped(without_parameters(advice.kernel)));
      for (const Location& place : advice.locations) {
        std::string line = sources_.line(place.file, place.line);
        line.erase(0, line.find_first_not_of(" \t"));
        add(R"(<pre>{}</pre><p class="faint">{}: {}</p>)", escaped(line), link(advice, place), with_code(place.label));
      }
      add("<p><b>Remedy:</b> {}</p></div>", with_code(advice.help));
    }
    if (report_.advice.size() > leading_advice) add("</details>");
  }

  void add_kernel(size_t index) {
    const KernelProfile& kernel = profile_.kernels[index];
    add("<h2>Kernel {}: {}</h2><dl>", index + 1, escaped(kernel.name));
    for (const auto& [label, sentence] : facts_of(kernel)) add("<dt>{}</dt><dd>{}</dd>", label, escaped(sentence));
    add("</dl>");
    add_notes(notes_on(kernel));
    std::map<std::string, std::map<uint32_t, Counts>> files;
    for (const LineProfile& line : kernel.lines) files[line.file][line.line] = line.counts;
    for (const auto& [file, lines] : files) add_source(index, file, lines);
    add_pictures(kernel);
  }

  void add_source(size_t index, const std::string& file, const std::map<uint32_t, Counts>& lines) {
    const Counts total = profile_.kernels[index].total();
    std::vector<Column> used;
    std::ranges::copy_if(columns, std::back_inserter(used),
                         [&](const Column& column) { return total.*column.count > 0; });
    add(R"(<div class="wide"><table class="source"><tr><th>line</th><th class="text">{}</th>)",
        file.empty() ? "no source is known" : escaped(short_path(file)));
    for (const Column& column : used) add("<th>{}</th>", column.title);
    add("<th>flops</th><th>lanes<br>active</th></tr>");

    std::set<uint32_t> shown;
    const size_t length = sources_.lines(file).size();
    for (const auto& [number, counts] : lines) {
      shown.insert(number);
      const uint32_t first = std::max(lines.begin()->first + context_lines, number) - context_lines;
      const uint32_t last = std::min(lines.rbegin()->first, number + context_lines);
      for (uint32_t near = first; near <= last && near <= length; ++near) shown.insert(near);
    }
    for (const uint32_t number : shown) {
      if (number != *shown.begin() && !shown.contains(number - 1)) add(R"(<tr><td class="faint">⋮</td></tr>)");
      add(R"(<tr id="{}"><td class="faint">{}</td><td class="text">{}</td>)", anchor(index, file, number), number,
          escaped(sources_.line(file, number)));
      if (const auto line = lines.find(number); line != lines.end()) {
        const Counts& counts = line->second;
        for (const Column& column : used) add("{}", cell_for(column, counts));
        add("<td>{}</td><td>{}</td>", counts.flops() > 0 ? grouped(counts.flops()) : "",
            percent(counts.active_share()));
      }
      add("</tr>");
    }
    add("</table></div>");
  }

  // A line's accesses, with one for each array and direction.
  struct LineAccesses {
    std::map<std::string, AccessProfile> by_caption;
    double cost = 0;
  };

  std::vector<LineAccesses> busiest_lines(const KernelProfile& kernel) {
    std::map<std::pair<std::string, uint32_t>, LineAccesses> by_place;
    for (const AccessProfile& access : kernel.accesses) {
      LineAccesses& line = by_place[{access.file, access.line}];
      line.cost += access.cost;
      const auto [entry, is_new] = line.by_caption.try_emplace(
          fmt::format("{}, <code>{}</code>", kind_of(access), escaped(sources_.array_name(kernel, access))), access);
      if (is_new) continue;
      AccessProfile& sum = entry->second;
      AccessProfile other = access;
      // The picture is of the more wasteful.
      if (other.example.cost + sum.example.ideal > sum.example.cost + other.example.ideal) std::swap(sum, other);
      sum += other;
    }
    std::vector<LineAccesses> lines;
    lines.reserve(by_place.size());
    for (auto& [place, line] : by_place) lines.push_back(std::move(line));
    std::ranges::stable_sort(lines, std::greater(), &LineAccesses::cost);
    lines.resize(std::min(lines.size(), most_pictured_lines));
    return lines;
  }

  void add_pictures(const KernelProfile& kernel) {
    for (bool is_first = true; const LineAccesses& line : busiest_lines(kernel)) {
      bool is_open = std::exchange(is_first, false);
      std::string captions, pictures;
      for (const auto& [caption, access] : line.by_caption) {
        const Request& worst = access.example;
        is_open |= access.cost >= 1.5 * access.ideal;
        captions += (captions.empty() ? "" : "; ") + caption;
        pictures += fmt::format("<p>{}-byte {}. Its worst warp takes {}{}.</p>{}", access.bytes, caption,
                                times(worst.cost, access.is_shared ? "wavefront" : "sector"),
                                worst.cost > worst.ideal ? fmt::format(", where {} would do", worst.ideal) : "",
                                draw_request(access));
      }
      const AccessProfile& any = line.by_caption.begin()->second;
      add("<details{}><summary>{}: {}</summary>{}</details>", is_open ? " open" : "", place_markup(any.file, any.line),
          captions, pictures);
    }
  }

  void add_roofline() {
    if (profile_.kernels.empty()) return;
    add(R"(<h2>Roofline</h2><p class="faint">Each numbered kernel is drawn at the best rate that an H100's peaks allow it,
with its data starting outside the caches. A real run lies below. Kernels with no flops are at the left edge.</p>{})",
        draw_roofline(profile_.kernels));
  }

  void add_timeline() {
    if (profile_.timeline.empty()) return;
    add(R"(<h2>Streams</h2><p class="faint">What may overlap. Each step starts as early as its stream allows, and is as
long as its lower bound, or 1 µs. Kernels are blue, copies to and from the host green.{}</p>{})",
        profile_.steps > profile_.timeline.size()
            ? fmt::format(" These are the first {} of {} steps.", grouped(profile_.timeline.size()),
                          grouped(profile_.steps))
            : "",
        draw_timeline(profile_.timeline));
  }

  void add_copies() {
    if (profile_.copies.empty()) return;
    add(R"(<h2>Copies</h2><p>{}</p><div class="wide"><table><tr><th class="text">line</th><th class="text">to</th>
<th>copies</th><th>bytes</th><th>round trips</th><th>repeats</th></tr>)",
        describe_copies(profile_));
    for (const CopyProfile& copy : profile_.copies) {
      add(R"(<tr><td class="text">{}</td><td class="text">{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>)",
          place_markup(copy.site.file, copy.site.line), copy.to_device ? "device" : "host", grouped(copy.count),
          describe_size(copy.bytes), grouped(copy.round_trips), grouped(copy.repeats));
    }
    add("</table></div>");
  }

  const ProfileReport& report_;
  const Profile& profile_;
  Sources& sources_;
  std::map<std::string, size_t> file_numbers_;
  std::string text_;
};

}  // namespace

std::string as_html(const ProfileReport& report) { return valid_utf8(Page(report).write()); }

}  // namespace anywarp::report
