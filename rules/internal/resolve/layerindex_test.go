package resolve

import "testing"

// A stack shares its index with those of its lower layers.
func TestUnreadOverlayCountsFromItsLayerOn(t *testing.T) {
	for _, unread := range []int{-1, 0, 5, 11} {
		layers := make([]layer, 12)
		if unread >= 0 {
			layers[unread].isOpaque = true
		}
		for _, index := range []*layerIndex{nil, indexLayers(layers)} {
			for height := range len(layers) + 1 {
				st := &stack{layers: layers[:height], index: index}
				if got, want := st.hasUnread(), 0 <= unread && unread < height; got != want {
					t.Errorf("layer %d is unread, of %d, with index %v: got %v", unread, height, index != nil, got)
				}
			}
		}
	}
}
