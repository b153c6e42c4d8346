# SPDX-License-Identifier: GPL-2.0
# Collects bars, and draws them as SVG in the file that "chart" names.

function bar(label, kind, value) {
	bars++
	bar_label[bars] = label
	bar_kind[bars] = kind
	bar_value[bars] = value
	if (value > longest)
		longest = value
}

function draw(title,	i, y, width, colour, body) {
	colour["stock"] = "#999999"
	colour["bperf"] = "#e69f00"
	colour["shared"] = "#0072b2"

	y = 30
	for (i = 1; i <= bars; i++) {
		if (bar_label[i] != bar_label[i - 1]) {
			y += 8
			body = body sprintf("<text x='10' y='%d'>%s</text>\n", y + 11, bar_label[i])
		}
		width = 420 * bar_value[i] / longest
		body = body sprintf("<rect x='150' y='%d' width='%.0f' height='13' fill='%s'/>\n",
				    y, width, colour[bar_kind[i]])
		body = body sprintf("<text x='%.0f' y='%d'>%s %d</text>\n", 155 + width, y + 11,
				    bar_kind[i], bar_value[i])
		y += 15
	}

	print "<!-- SPDX-License-Identifier: GPL-2.0 -->" >chart
	printf "<svg xmlns='http://www.w3.org/2000/svg' width='670' height='%d'\n", y + 10 >chart
	print "     font-family='sans-serif' font-size='12'>" >chart
	print "<rect width='100%' height='100%' fill='white'/>" >chart
	print "<text x='10' y='20' font-weight='bold'>" title "</text>" >chart
	print body "</svg>" >chart
}
