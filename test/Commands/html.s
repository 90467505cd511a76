; The page needs no other file, and a name from the input stays text.
; RUN: tandem report %s --html=%t.html | count 0
; RUN: FileCheck %s --implicit-check-not='<img' --implicit-check-not=' src=' \
; RUN:   --implicit-check-not='href="http' < %t.html
; CHECK: "name":"\u003c/script>\u003cimg>"
; CHECK-SAME: "v_rcp_f32_e32 v1, v0"
; CHECK-SAME: "faults":{{\[\[}}1,"both src0
; CHECK-SAME: "events":{{\[\[}}

; RUN: %if chromium %{ %chromium --user-data-dir=%t.profile --dump-dom file://%t.html \
; RUN:   | FileCheck %s --check-prefix=DOM %}
; DOM: <h1>&lt;/script&gt;&lt;img&gt;</h1>
; DOM-SAME: Hazardous or illegal pairs: 1
; DOM-SAME: <h2>Loops</h2>
; DOM-SAME: <h2>Pipeline timeline</h2>
; DOM-SAME: <rect
; DOM: <h2>Assembly</h2>
; DOM-SAME: v_rcp_f32_e32 v1, v0

.globl "</script><img>"
"</script><img>":
.Lloop:
  v_rcp_f32 v1, v0
  v_dual_mul_f32 v0, v2, v3 :: v_dual_add_f32 v1, v4, v6
  s_cbranch_scc1 .Lloop
  s_endpgm
