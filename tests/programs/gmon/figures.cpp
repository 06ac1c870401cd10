// Templates, overloads, virtual calls and two destructors of one name.
#include "busy.h"

namespace plane {

struct Figure {
  virtual ~Figure() {}
  virtual void draw() const = 0;
};

template <int Sides> struct Polygon : Figure {
  ~Polygon() override { BUSY(2) }
  void draw() const override { BUSY(Sides) }
};

void shift(int) { BUSY(10) }
void shift(const char *, double) { BUSY(20) }

} // namespace plane

int main() {
  plane::Figure *figures[] = {new plane::Polygon<3>, new plane::Polygon<8>};
  for (int round = 0; round < 5; round++)
    for (auto *figure : figures) figure->draw();
  for (auto *figure : figures) delete figure;
  plane::shift(1);
  plane::shift("left", 2.0);
}
