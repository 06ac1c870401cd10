//! Which part of a picture is on screen. Sizes are width and height in pixels.

use callsight_analysis::Area;

/// Text is still readable at this scale.
const READABLE_SCALE: f64 = 0.85;
const SCALES: (f64, f64) = (0.04, 3.0);
const MARGIN: f64 = 24.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the picture's top left corner is on screen.
    corner: (f64, f64),
    scale: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { corner: (0.0, 0.0), scale: 1.0 }
    }
}

impl Camera {
    pub fn centred((x, y): (f64, f64), scale: f64, screen: (f64, f64)) -> Self {
        Self { corner: (screen.0 / 2.0 - x * scale, screen.1 / 2.0 - y * scale), scale }
    }

    pub fn fitting(picture: (f64, f64), screen: (f64, f64)) -> Self {
        let scale = (screen.0 / picture.0).min(screen.1 / picture.1).clamp(SCALES.0, 1.1);
        Self::centred((picture.0 / 2.0, picture.1 / 2.0), scale, screen)
    }

    /// How large a picture's text is when all of it is on a screen. From 1 up, it can be read.
    pub fn legibility(picture: (f64, f64), screen: (f64, f64)) -> f64 {
        Self::fitting(picture, screen).scale / READABLE_SCALE
    }

    /// Shows the whole picture if its text is then readable. Otherwise it shows the first of
    /// `areas`, and as many of the others as fit beside it.
    pub fn readable(picture: (f64, f64), areas: &[Area], screen: (f64, f64)) -> Self {
        if Self::legibility(picture, screen) >= 1.0 {
            return Self::fitting(picture, screen);
        }
        let along = |axis: fn((f64, f64)) -> f64| {
            let room = axis(screen) / READABLE_SCALE;
            let ends = areas.iter().map(|area| {
                [-0.5, 0.5].map(|side| axis(area.centre) + side * (axis(area.size) + 2.0 * MARGIN))
            });
            let joined = ends.reduce(|[start, end], [low, high]| {
                let wider = [start.min(low), end.max(high)];
                if wider[1] - wider[0] <= room { wider } else { [start, end] }
            });
            let middle = joined.map_or(0.0, |[start, end]| (start + end) / 2.0);
            if axis(picture) <= room {
                axis(picture) / 2.0
            } else {
                middle.min(axis(picture) - room / 2.0).max(room / 2.0)
            }
        };
        Self::centred((along(|pair| pair.0), along(|pair| pair.1)), READABLE_SCALE, screen)
    }

    pub fn panned(self, x: f64, y: f64) -> Self {
        Self { corner: (self.corner.0 + x, self.corner.1 + y), ..self }
    }

    /// Zooms by `factor`, keeping the point under `at` in place.
    pub fn zoomed(self, factor: f64, at: (f64, f64)) -> Self {
        let ((x, y), scale) =
            (self.point_under(at), (self.scale * factor).clamp(SCALES.0, SCALES.1));
        Self { corner: (at.0 - x * scale, at.1 - y * scale), scale }
    }

    /// Centres on `area` if its middle is off screen, and otherwise stays put.
    pub fn showing(self, area: Area, screen: (f64, f64)) -> Self {
        let ((left, top), (right, bottom)) =
            (self.point_under((0.0, 0.0)), self.point_under(screen));
        let is_visible =
            (left..right).contains(&area.centre.0) && (top..bottom).contains(&area.centre.1);
        if is_visible { self } else { Self::centred(area.centre, self.scale, screen) }
    }

    /// Converts a position on screen to a position in the picture.
    pub fn point_under(self, (x, y): (f64, f64)) -> (f64, f64) {
        ((x - self.corner.0) / self.scale, (y - self.corner.1) / self.scale)
    }

    pub fn style(self) -> String {
        format!(
            "transform:translate({:.0}px,{:.0}px) scale({:.4})",
            self.corner.0, self.corner.1, self.scale
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_picture_opens_readable_on_its_first_area() {
        let area = Area { centre: (3000.0, 2000.0), size: (100.0, 40.0) };
        let camera = Camera::readable((5000.0, 4000.0), &[area], (1000.0, 600.0));
        assert_eq!(camera, Camera::centred(area.centre, READABLE_SCALE, (1000.0, 600.0)));
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let camera = Camera::default().panned(30.0, -10.0);
        assert_eq!(camera.zoomed(2.0, (200.0, 100.0)).scale, 2.0);
        assert_eq!(
            camera.zoomed(2.0, (200.0, 100.0)).point_under((200.0, 100.0)),
            camera.point_under((200.0, 100.0))
        );
    }
}
