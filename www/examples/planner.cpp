// Plans delivery routes over a made-up city. Build with -DUSE_HEAP for the faster search.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <queue>
#include <string>
#include <vector>

#define STEP __attribute__((noinline))

namespace geo {

struct Point {
  double x, y;
};

STEP double distance(Point a, Point b) { return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)); }

STEP double noise(unsigned x, unsigned y, int octave) {
  unsigned h = x * 374761393u + y * 668265263u + octave;
  for (int round = 0; round < 2500; round++) h = (h ^ (h >> 13)) * 1274126177u;
  return (h >> 8) / 16777216.0;
}

STEP double height(unsigned x, unsigned y, int octaves) {
  if (octaves == 0) return 0;
  return noise(x, y, octaves) + 0.5 * height(x / 2, y / 2, octaves - 1);
}

}  // namespace geo

namespace city {

struct Road {
  int to;
  double minutes;
};

class Map {
 public:
  STEP explicit Map(int side) : side_(side), roads_(side * side) {
    for (int at = 0; at < side * side; at++) {
      if (at % side > 0) connect(at, at - 1);
      if (at >= side) connect(at, at - side);
    }
  }
  int size() const { return side_ * side_; }
  geo::Point place(int at) const { return {double(at % side_), double(at / side_)}; }
  const std::vector<Road>& roads(int at) const { return roads_[at]; }

 private:
  STEP double slope(int a, int b) const {
    return std::fabs(geo::height(a % side_, a / side_, 8) - geo::height(b % side_, b / side_, 8));
  }
  STEP void connect(int a, int b) {
    double minutes = 1 + 3 * slope(a, b);
    roads_[a].push_back({b, minutes});
    roads_[b].push_back({a, minutes});
  }
  int side_;
  std::vector<std::vector<Road>> roads_;
};

}  // namespace city

namespace route {

template <typename Cost>
class Frontier {
 public:
  bool empty() const { return entries_.empty(); }
  STEP void push(Cost cost, int at) {
    entries_.push_back({-cost, at});
#ifdef USE_HEAP
    std::push_heap(entries_.begin(), entries_.end());
#endif
  }
  STEP int pop_cheapest() {
#ifdef USE_HEAP
    std::pop_heap(entries_.begin(), entries_.end());
#else
    size_t best = 0;
    for (size_t i = 1; i < entries_.size(); i++)
      if (entries_[i].first > entries_[best].first) best = i;
    std::swap(entries_[best], entries_.back());
#endif
    int at = entries_.back().second;
    entries_.pop_back();
    return at;
  }

 private:
  std::vector<std::pair<Cost, int>> entries_;
};

class Search {
 public:
  explicit Search(const city::Map& map) : map_(map) {}
  STEP double minutes(int from, int to) {
    best_.assign(map_.size(), INFINITY);
    best_[from] = 0;
    Frontier<double> frontier;
    frontier.push(0, from);
    while (!frontier.empty()) {
      int at = frontier.pop_cheapest();
      if (at == to) break;
      relax(at, to, frontier);
    }
    return best_[to];
  }

 private:
  STEP void relax(int at, int goal, Frontier<double>& frontier) {
    for (city::Road road : map_.roads(at)) {
      double arrival = best_[at] + road.minutes;
      if (arrival >= best_[road.to]) continue;
      best_[road.to] = arrival;
      frontier.push(arrival + geo::distance(map_.place(road.to), map_.place(goal)), road.to);
    }
  }
  const city::Map& map_;
  std::vector<double> best_;
};

using Table = std::vector<std::vector<double>>;

STEP Table travel_times(Search& search, const std::vector<int>& stops) {
  Table table(stops.size(), std::vector<double>(stops.size()));
  for (size_t a = 0; a < stops.size(); a++)
    for (size_t b = 0; b < a; b++) table[a][b] = table[b][a] = search.minutes(stops[a], stops[b]);
  return table;
}

STEP double length(const Table& table, const std::vector<int>& tour) {
  double sum = 0;
  for (size_t i = 1; i < tour.size(); i++) sum += table[tour[i - 1]][tour[i]];
  return sum;
}

STEP double best_tour(const Table& table) {
  std::vector<int> tour(table.size());
  for (size_t i = 0; i < tour.size(); i++) tour[i] = int(i);
  double best = INFINITY;
  do best = std::min(best, length(table, tour));
  while (std::next_permutation(tour.begin() + 1, tour.end()));
  return best;
}

}  // namespace route

namespace dispatch {

STEP std::vector<int> read_orders(const city::Map& map, int van) {
  std::vector<int> stops;
  for (int i = 0; i < 11; i++) stops.push_back(int(geo::noise(van, i, 0) * map.size()));
  return stops;
}

STEP double plan_van(route::Search& search, const std::vector<int>& stops) {
  return route::best_tour(route::travel_times(search, stops));
}

STEP double plan_returns(route::Search& search, const std::vector<int>& stops) {
  double sum = 0;
  for (int stop : stops) sum += search.minutes(stop, 0);
  return sum;
}

STEP void report(const std::map<std::string, double>& vans) {
  for (const auto& [name, minutes] : vans) std::printf("%s: %.0f minutes\n", name.c_str(), minutes);
}

}  // namespace dispatch

int main() {
  city::Map map(56);
  route::Search search(map);
  std::map<std::string, double> vans;
  for (int van = 0; van < 30; van++) {
    std::vector<int> stops = dispatch::read_orders(map, van);
    vans["van " + std::to_string(van)] = dispatch::plan_van(search, stops) + dispatch::plan_returns(search, stops);
  }
  dispatch::report(vans);
}
