<?xml version="1.0"?>
<trace-query-result>
<node xpath="//trace-toc[1]/run[1]/data[1]/table[1]"><schema name="time-profile"/>
<row><sample-time id="1" fmt="00:00.001">1000000</sample-time><thread id="2" fmt="Main Thread 0x7 (kiln, pid: 7)"><tid id="3" fmt="0x7">7</tid></thread><thread-state id="4" fmt="Running">Running</thread-state><weight id="5" fmt="1.00 ms">1000000</weight>
<backtrace id="6"><frame id="7" name="load" addr="0x1010"><binary id="8" name="kiln" path="/opt/demo/kiln"/></frame><frame id="9" name="main" addr="0x1000"><binary ref="8"/></frame></backtrace></row>
<row><sample-time id="10" fmt="00:00.002">2000000</sample-time><thread ref="2"/><thread-state ref="4"/><weight ref="5"/>
<backtrace id="11"><frame id="12" name="fire&lt;int&gt;" addr="0x1020"><binary ref="8"/></frame><frame ref="9"/></backtrace></row>
<row><sample-time id="13" fmt="00:00.003">3000000</sample-time><thread ref="2"/><thread-state ref="4"/><weight ref="5"/><backtrace ref="11"/></row>
</node>
</trace-query-result>
